import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets, withoutPasswords } from '../../src/domain/secrets/secrets.js';
import { StreamMask } from '../../src/domain/secrets/stream-mask.js';
import { secretsIn, variablesOf } from '../../src/domain/secrets/values.js';

const KEY = 'sk-example-0123456789';
const secretsOf = (env: Record<string, string>) => new Secrets(secretsIn(Object.entries(env)));

test.each([
  ...'EXAMPLE_API_KEY GITHUB_TOKEN GH_PAT SECRET_KEY_BASE npm_config__authToken OPENAI_APIKEY NPM_AUTH DB_PW API_KEY2 COSMOS_PRIMARY_KEY'
    .split(' ')
    .map((name) => [name, KEY, true]),
  ...'PATH PATTERN KEYBOARD_LAYOUT BYPASS TOKENIZER MONKEY GIT_AUTHOR_NAME AUTH_DOMAIN GIT_CONFIG_KEY_0 SECRET_NAME SSH_PUBLIC_KEY SONAR_PROJECT_KEY'
    .split(' ')
    .map((name) => [name, KEY, false]),
  ['PGPASSWORD', 'twelve chars', true],
  ['AWS_SECRET_ACCESS_KEY', '/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY', true],
  ['DB_PASS', '/9xKq2+Lm0pQw7Zr', true],
  ['DB_PASS', 'tr0ub4dor', true],
  ['SHORT_TOKEN', 'elevenchars', false],
  ['MAX_TOKENS', '10000000', false],
  ['SECRET_KEY', 'development', false],
  ['API_KEY', 'your-api-key-here', false],
  ['SSH_KEY', '/home/user/.ssh/id_ed25519', false],
  ['TLS_KEY', 'certificates/server.pem', false],
])('%s=%s is a secret: %s', (name, value, isSecret) => {
  expect(secretsOf({ [name]: value }).mask(`<${value}>`)).toBe(isSecret ? '<***>' : `<${value}>`);
});

test.each([
  ['DATABASE_URL', 'postgres://u:pa55/w@rd@db/x', 'postgres://u:***@db/x'],
  ['REMOTE', `https://${KEY}@example.com/r.git`, 'https://***@example.com/r.git'],
  ['FEED', `https://example.com/?a=1&access_token=${KEY}`, 'https://example.com/?a=1&access_token=***'],
  ['CONNECTION', `Server=db;Password=${KEY};Port=1`, 'Server=db;Password=***;Port=1'],
  ['SLACK_WEBHOOK_URL', 'https://example.com/services/T0/B0/abcdef', 'https://example.com/***'],
  ['HOMEPAGE', 'https://example.com:8080/users/@someone1', 'https://example.com:8080/users/@someone1'],
])('%s=%s is shown as %s', (name, value, shown) => {
  expect(secretsOf({ [name]: value }).mask(value)).toBe(shown);
});

test.each([
  [['env', `MY_API_KEY=${KEY}`, 'cmd'], true],
  [['docker', 'run', `--env=TOKEN=${KEY}`], true],
  [['sh', '-c', `cd x; export TOKEN='${KEY}'; cmd`], true],
  [['cmd', '--api-key', KEY], true],
  [['cmd', `--token=${KEY}`], true],
  [['cmd', '--key', KEY], false],
  [['env', `MODEL=${KEY}`, 'cmd'], false],
])('%j gives a secret: %s', (command, isSecret) => {
  expect(new Secrets(secretsIn(variablesOf(command))).mask(KEY)).toBe(isSecret ? '***' : KEY);
});

test.each([
  ['PGPASSWORD=hunter2 psql', 'PGPASSWORD=*** psql'],
  ['declare -x PGPASSWORD="hunter2 x" next', 'declare -x PGPASSWORD="***" next'],
  ["{ PGPASSWORD: 'hunter2', A: 1 }", "{ PGPASSWORD: '***', A: 1 }"],
  ['{"PGPASSWORD":"hunter2","A":1}', '{"PGPASSWORD":"***","A":1}'],
  ['{"run":"PGPASSWORD=\\"hunter2\\" psql"}', '{"run":"PGPASSWORD=\\"***\\" psql"}'],
  ['could not start amqp://u:hunter2@db/x', 'could not start amqp://u:***@db/x'],
  ['postgres://db/x?password=hunter2&ledger=a', 'postgres://db/x?password=***&ledger=a'],
  ['PGPASSWORD: not set', undefined],
  ['{"url":"http://localhost:3000","by":"a@example.com"}', undefined],
  ['http://localhost:3000?by=a@example.com', undefined],
])('%s is stored as %s', (printed, stored = printed) => {
  expect(withoutPasswords(printed)).toBe(stored);
});

test('a secret is masked inside JSON, in an address, and line by line', () => {
  const PRIVATE_KEY = 'first line of the key\nsecond "line" of it';
  const secrets = secretsOf({ PRIVATE_KEY });
  expect(secrets.mask(JSON.stringify({ PRIVATE_KEY }))).toBe('{"PRIVATE_KEY":"***"}');
  expect(secrets.mask(`?k=${encodeURIComponent(PRIVATE_KEY)}`)).toBe('?k=***');
  expect(secrets.mask(PRIVATE_KEY.replace('\n', '\r\n> '))).toBe('***\r\n> ***');
});

test('a secret that is cut off is masked, and a word that only begins like it is not', () => {
  const secrets = secretsOf({ KEY });
  expect(secrets.mask(`${KEY.slice(0, 15)}… and ${KEY.slice(0, 15)}x`)).toBe(`***… and ${KEY.slice(0, 15)}x`);
});

test('a stream is masked the same wherever it is cut, and keeps its other bytes', () => {
  const [spaced, longer] = ['맞는 horse battery', `${KEY}-and-more`];
  const secrets = secretsOf({ KEY, PASSWORD: spaced, TOKEN: longer });
  const parts = fc.constantFrom(
    KEY,
    KEY.slice(0, 9),
    spaced,
    longer,
    ' redis://:hunter2@db ',
    '한',
    'x\n',
    '..',
  );
  fc.assert(
    fc.property(fc.array(parts), fc.integer({ min: 1, max: 30 }), (words, size) => {
      const [mask, bytes] = [new StreamMask(() => secrets), Buffer.from(words.join(''))];
      const passed: Buffer[] = [];
      for (let at = 0; at < bytes.length; at += size) passed.push(mask.push(bytes.subarray(at, at + size)));
      const expected = [longer, KEY, spaced, 'hunter2'].reduce(
        (text, each) => text.replaceAll(each, '***'),
        `${bytes}`,
      );
      expect(`${Buffer.concat([...passed, mask.end()])}`).toBe(expected);
    }),
  );
});

test('a row of dots is passed on at once', () => {
  expect(`${new StreamMask(() => secretsOf({ KEY })).push(Buffer.from('testing ...'))}`).toBe('testing ...');
});
