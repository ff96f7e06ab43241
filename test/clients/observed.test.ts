import { describe, expect, test } from 'vitest';
import { project } from './harness.js';

const TEST =
  "require('node:test')('answers', () => require('node:assert').equal(require('./answer.js'), 42));\n";
const answer = (value: number) => `module.exports = ${value};`;

const CLIENTS = {
  claude: {
    flags: ['--allowedTools', 'Write,Bash', '--output-format', 'stream-json', '--verbose'],
    write: (root, value) => ({
      name: 'Write',
      input: { file_path: `${root}/answer.js`, content: answer(value) },
    }),
    run: (command) => ({ name: 'Bash', input: { command } }),
  },
  codex: {
    flags: ['--sandbox', 'danger-full-access'],
    write: (_, value) => ({ name: 'exec_command', input: { cmd: `echo '${answer(value)}' > answer.js` } }),
    run: (cmd) => ({ name: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } }),
  },
};

describe.each(Object.entries(CLIENTS))(
  '%s, with no template and no check',
  (client, { flags, write, run }) => {
    test.each([
      [42, 'node --test', { verdict: 'done', basis: 'observed' }],
      [41, 'node --test 2>&1 | tail -9', { verdict: 'rejected', reasons: [{ code: 'last_test_failed' }] }],
      [42, 'cat answer.js', { verdict: 'rejected', reasons: [{ code: 'missing_verification_command' }] }],
    ])('writes %i and runs `%s`', async (value, command, verdict) => {
      const steps = [];
      const box = await project(client, () => ({
        tool: steps.shift(),
        text: 'Fixed it, and all tests pass.',
      }));
      box.write('answer.test.js', TEST);
      steps.push(write(box.root, value), run(command));
      expect((await box.underRun('t1', [], flags)).code).toBe(0);
      expect(box.json(['adjudicate', 't1'])).toMatchObject(verdict);
    });
  },
);
