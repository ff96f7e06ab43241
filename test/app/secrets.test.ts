import fc from 'fast-check';
import { expect, test } from 'vitest';
import { masked, StreamMask, secretsIn } from '../../src/domain/secrets.js';
import { note, taskWith } from '../support/gate.js';
import { LEDGER, sandbox } from '../support/sandbox.js';

const KEY = 'sk-example-0123456789';

test.each([
  ['EXAMPLE_API_KEY', KEY, true],
  ['GITHUB_TOKEN', KEY, true],
  ['SECRET_KEY_BASE', KEY, true],
  ['PGPASSWORD', 'twelve chars', true],
  ['npm_config__authToken', KEY, true],
  ['OPENAI_APIKEY', KEY, true],
  ['AWS_SECRET_ACCESS_KEY', '/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY', true],
  ['SHORT_TOKEN', 'elevenchars', false],
  ['SSH_KEY', '/home/user/.ssh/id_ed25519', false],
  ['TLS_KEY', 'certificates/server.pem', false],
  ['KEYBOARD_LAYOUT', 'us-international', false],
  ['DB_PASS', '/9xKq2+Lm0pQw7Zr', true],
  ['BYPASS', 'internal.example.com', false],
  ['TOKENIZER', 'sentence-piece', false],
])('%s=%s is a secret: %s', (name, value, isSecret) => {
  expect(masked(`<${value}>`, secretsIn({ [name]: value }))).toBe(isSecret ? '<***>' : `<${value}>`);
});

test('a secret is masked inside JSON, and line by line', () => {
  const PRIVATE_KEY = 'first line of the key\nsecond "line" of it';
  const secrets = secretsIn({ PRIVATE_KEY });
  expect(masked(JSON.stringify({ PRIVATE_KEY }), secrets)).toBe('{"PRIVATE_KEY":"***"}');
  expect(masked(PRIVATE_KEY.replace('\n', '\r\n> '), secrets)).toBe('***\r\n> ***');
});

test('a stream is masked the same wherever it is cut', () => {
  const text = fc.array(fc.constantFrom(KEY, KEY.slice(0, 9), 'sk-', 'x\n')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 30 }), (whole, size) => {
      const mask = new StreamMask([KEY]);
      const pieces = whole.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
      expect(pieces.map((piece) => mask.push(piece)).join('') + mask.end()).toBe(
        whole.replaceAll(KEY, '***'),
      );
    }),
  );
});

test("a worker's own envelope under run is masked for commands that do not know the secret", () => {
  const box = sandbox();
  const script = 'echo "{\\"reason\\":\\"bad $EXAMPLE_API_KEY\\"}" > ledger/events/t1.failure-envelope.json';
  box.run(['run', 't1', '--', 'sh', '-c', script], { env: { EXAMPLE_API_KEY: KEY } });
  expect(box.json(['status']).tasks).toMatchObject([{ failure: { reason: 'bad ***' } }]);
});

test('masking changes no verdict, and covers a secret that a reason cuts short', async () => {
  const box = await taskWith({ written: { 'logs/linux-node-20.log': 'ok\n', 'out/report.md': 'x' } });
  const reasons = (changes) =>
    box.json(['verify', 't1', '--report', '-'], {
      input: note(changes),
      env: { CACHE_KEY: 'linux-node-20', API_KEY: KEY },
    }).reasons;
  expect(reasons({ 'Evidence file': 'logs/linux-node-20.log' })).toEqual([]);
  expect(reasons({ Artifacts: 'out/linux-node-20.md' })).toContainEqual(
    expect.objectContaining({ code: 'artifact_missing', message: 'out/***.md does not exist' }),
  );
  expect(reasons({ Verification: `curl ${'x'.repeat(178)} ${KEY} → exit 1` })[0].message).toContain('x ***`');
});

test('what a worker, a step or a check prints passes through, and is stored masked', () => {
  const box = sandbox();
  Object.assign(box.env, { EXAMPLE_API_KEY: KEY });
  const leak = 'echo "bad key $EXAMPLE_API_KEY"; echo "refused $EXAMPLE_API_KEY" >&2; exit 1';
  const passedOn = { code: 1, stdout: `bad key ${KEY}\n`, stderr: `refused ${KEY}\n` };
  expect(box.run(['run', 't1', '--', 'sh', '-c', leak])).toMatchObject(passedOn);
  expect(box.run(['step', '--task', 't1', '--', 'sh', '-c', leak, KEY])).toMatchObject(passedOn);
  box.run(['record', 'own', '--check', leak]);
  box.marker('own.failure-envelope.json', JSON.stringify({ reason: `rejected ${KEY}` }));
  const briefing = box.run(['briefing']).stdout;
  box.run(['adjudicate', 't1', 'own']);

  for (const stored of [
    briefing,
    ...[LEDGER, 'ledger/logs/t1.log', 'ledger/events/t1.failure-envelope.json'].map(box.read),
  ]) {
    expect(stored).toContain('refused ***');
    expect(stored).not.toContain(KEY);
  }
});
