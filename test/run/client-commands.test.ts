import { expect, test } from 'vitest';
import { continuesSession, withFeedback } from '../../src/clients/with-feedback.js';

/** A `~` is a space inside a word, and `+NEWS` the feedback as a further paragraph. */
const wordsOf = (line: string) => line.split(' ').map((word) => word.replaceAll('~', ' '));
const retried = (line: string, session?: object) =>
  withFeedback(wordsOf(line), 'NEWS', session && { id: 'S', ...session })
    ?.map((word) => word.replaceAll(' ', '~').replace('\n\n', '+'))
    .join(' ');

test.each([
  'env',
  'env -i -u claude A=1 B=/bin/pi',
  'timeout -k 5 --signal=INT 1.5h nice -n 5 nohup stdbuf -oL',
  'caffeinate -i node',
  'npx -y -p @anthropic-ai/claude-code',
  'npx --package=@anthropic-ai/claude-code@2',
  'npm exec --yes --package @anthropic-ai/claude-code --',
  'pnpm --package @anthropic-ai/claude-code dlx',
  'yarn dlx -p @anthropic-ai/claude-code',
  'bunx --bun',
])('the client is the program after `%s`', (launcher) => {
  expect(retried(`${launcher} claude -p OLD`)).toBe(`${launcher} claude -p OLD+NEWS`);
  expect(retried(`${launcher} claude -p OLD`, { client: 'claude' })).toBe(
    `${launcher} claude NEWS -p --resume S`,
  );
});

test.each([
  'timeout 60 cp -r out/claude backup',
  'env A=1 ./wrapper claude -p OLD',
  'env -S claude -p OLD',
  'node build.js claude -p OLD',
  'npx -c claude -p OLD',
  'npx -p claude rimraf -p OLD',
  'npm exec claude -p OLD',
  'npm install claude -p OLD',
  'npm run claude -- -p OLD',
  'pnpm -c dlx claude -p OLD',
  'yarn claude -p OLD',
  'sh -c claude -p OLD',
  'claude -p --new-switch OLD',
  'claude -p OLD OTHER',
])('`%s` runs as it was, even if a client has spoken', (line) => {
  expect([retried(line), retried(line, { client: 'claude' })]).toEqual([undefined, undefined]);
});

test.each([
  './pi 1000',
  'claude update',
  'claude mcp add x -- npx -p y',
  'claude -p',
  'claude -p --',
  'claude -p /deploy~staging',
  'claude -p OLD --input-format stream-json',
  'codex sandbox -- cp exec my~file',
  'codex exec -',
  'codex exec resume --json OTHER',
  'copilot svc deploy -p x',
  'gemini -p',
  'qwen sandbox cp -p a b',
  'opencode my~project',
  'opencode run --command deploy staging',
  'pi -p @my~prompt.md',
])('`%s` has no prompt that the feedback could follow', (line) => expect(retried(line)).toBeUndefined());

test.each([
  ['claude Fix~it', 'claude Fix~it+NEWS'],
  ['claude -p OLD --session-id U --new-list a b', 'claude -p OLD+NEWS --new-list a b'],
  ['claude -p -- -~a~list', 'claude -p -- -~a~list+NEWS'],
  ['codex exec resume OTHER OLD', 'codex exec resume OTHER OLD+NEWS'],
  ['codex exec resume --last OLD', 'codex exec resume --last OLD+NEWS'],
  ['pi -p OLD @a.md', 'pi -p OLD+NEWS @a.md'],
  ['qwen --prompt=OLD', 'qwen --prompt=OLD+NEWS'],
])('with no session, `%s` gets a longer prompt', (line, longer) => expect(retried(line)).toBe(longer));

// biome-ignore format: a table
test.each([
  ['claude -p OLD --allowedTools Bash Edit', 'claude NEWS -p --allowedTools Bash Edit --resume S'],
  ['claude --model=x --session-id U --verbose OLD -p', 'claude NEWS --model=x --verbose -p --resume S'],
  ['claude -p --output-format json -- OLD', 'claude NEWS -p --output-format json --resume S'],
  ['claude -p OLD -w', 'claude NEWS -p --resume S'],
  ['claude -p --input-format stream-json --replay-user-messages', 'claude NEWS -p --resume S'],
  ['codex -a never exec -s read-only --json OLD', 'codex -a never exec -s read-only --json resume S NEWS'],
  ['codex exec --json resume --last -', 'codex exec --json resume S NEWS'],
  ['codex exec --worktree fork OTHER OLD', 'codex exec resume S NEWS'],
  ['codex exec --ephemeral OLD', 'codex exec --ephemeral OLD+NEWS'],
  ['gemini -y OLD -o json', 'gemini -y -o json --resume S --prompt NEWS'],
  ['gemini -w taken -p OLD', 'gemini --worktree= -p OLD+NEWS'],
  ['qwen --prompt=OLD -c -o json', 'qwen -o json --resume S --prompt NEWS'],
  ['qwen --worktree -p OLD', 'qwen --worktree=W --resume S --prompt NEWS'],
  ['qwen --worktree=#12 -p OLD', 'qwen --worktree=#12 --resume S --prompt NEWS'],
  ['qwen --chat-recording=false -p OLD', 'qwen --chat-recording=false -p OLD+NEWS'],
  ['copilot -p OLD --worktree --allow-tool a b', 'copilot --allow-tool a b --resume=S --prompt NEWS'],
  ['copilot -p OLD --trust-folder', 'copilot -p OLD+NEWS --trust-folder'],
  ['opencode run --format json OLD WORDS -f a b', 'opencode run --format json --session S NEWS'],
  ['pi --mode json -p @a.md OLD', 'pi --mode json -p --session S NEWS'],
])('with a session, `%s` becomes `%s`', (line, next) =>
  expect(retried(line, { client: line.split(' ')[0], worktree: 'W' })).toBe(next),
);

test("another client's session, or an id that looks like an option, is not resumed", () => {
  for (const session of [{ client: 'codex' }, { client: 'claude', id: '--dangerously-skip-permissions' }])
    expect(retried('claude -p OLD', session)).toBe('claude -p OLD+NEWS');
});

test('a command says whether it goes on from an earlier session', () => {
  const lines = ['claude -p X -c', 'npx codex exec fork S X', 'codex exec -c a=1 X', 'wrapper --resume'];
  expect(lines.map(wordsOf).map(continuesSession)).toEqual([true, true, false, false]);
});
