import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LEDGER, sandbox, temporaryFolder } from '../support/sandbox.js';

const RUN = ['hook', 'run', '--client', 'claude'];
const INSTALL = ['hook', 'install', '--client', 'claude'];
const SETTINGS = '.claude/settings.json';

/** As captured from Claude Code 2.1.358. */
const payload = (name: string, fields = {}) =>
  JSON.stringify({ ...JSON.parse(readFileSync(`test/fixtures/claude/${name}.json`, 'utf8')), ...fields });

function withResult() {
  const box = sandbox();
  box.run(['record', 't1', '--agent', 'codex']);
  box.marker('t1.result.json', '{}');
  return box;
}

describe('hook run', () => {
  test.each(['', '-resume', '-clear', '-compact', '-fork'])('SessionStart%s gets the briefing', (source) => {
    const box = withResult();
    const { code, stdout } = box.run(RUN, {
      input: payload(`SessionStart${source}`, { cwd: box.root }),
      cwd: temporaryFolder(),
    });
    expect([code, JSON.parse(stdout)]).toEqual([
      0,
      {
        hookSpecificOutput: {
          hookEventName: 'SessionStart',
          additionalContext: expect.stringContaining('- t1 (codex'),
        },
      },
    ]);
  });

  test("the briefing's next command runs as it stands, and the project is found from outside", () => {
    const box = withResult();
    const input = payload('SessionStart-compact', { cwd: temporaryFolder() });
    const { stdout } = box.run(RUN, { input, env: { CLAUDE_PROJECT_DIR: box.root } });
    const [, command] = JSON.parse(stdout).hookSpecificOutput.additionalContext.match(/next: (.*)/);
    expect(spawnSync('sh', ['-c', command], { cwd: box.root, env: box.env, encoding: 'utf8' }).stdout).toBe(
      'closed t1 as done\n',
    );
  });

  test.each([
    ['a subagent', RUN, payload('SessionStart', { agent_id: 'a1' })],
    ['a prompt', RUN, payload('UserPromptSubmit')],
    ['a stop', RUN, payload('Stop')],
    ['no input', RUN, ''],
    ['input that is not JSON', RUN, '\0{'],
    ['null', RUN, 'null'],
    ['an unknown client', ['hook', 'run', '--client', 'vi'], payload('SessionStart')],
    ['an unknown flag', [...RUN, '--nope'], payload('SessionStart')],
    ['a flag before the command', ['--json', ...RUN], payload('SessionStart')],
  ])('prints nothing and exits 0 for %s', (_name, args, input) => {
    expect(withResult().run(args, { input })).toMatchObject({ code: 0, stdout: '' });
  });

  test('does not wait for ever on an input that never ends', async () => {
    expect(await withResult().start(RUN).closed).toBe(0);
  });

  test('is silent where there is no workspace, and creates nothing', () => {
    const box = sandbox();
    expect(box.run(RUN, { input: payload('SessionStart', { cwd: box.root }) })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
    expect(readdirSync(box.root)).toEqual([]);
  });

  test.each([`${LEDGER}/in a folder`, 'watcher.config.json'])(
    'says in one line that it cannot read the ledger: %s',
    (file) => {
      const box = sandbox();
      box.write(file, '<broken>');
      const { code, stdout } = box.run(RUN, { input: payload('SessionStart', { cwd: box.root }) });
      expect(code).toBe(0);
      expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toMatch(
        /^watcher: the ledger could not be read[^<>\n]+$/,
      );
    },
  );
});

describe('hook install', () => {
  test('registers a command that gives the briefing, once', () => {
    const box = withResult();
    box.write('sub/file');
    expect(box.json(INSTALL, { cwd: box.path('sub') })).toMatchObject({
      changed: true,
      settings_path: box.path(SETTINGS),
    });
    expect(box.json(INSTALL).changed).toBe(false);
    const settings = JSON.parse(box.read(SETTINGS));
    const hook = { type: 'command', command: expect.stringMatching(/ \|\| true$/), timeout: 10 };
    expect(settings).toEqual({ hooks: { SessionStart: [{ hooks: [hook] }] } });
    const { stdout } = spawnSync('sh', ['-c', settings.hooks.SessionStart[0].hooks[0].command], {
      input: payload('SessionStart', { cwd: box.root }),
      env: box.env,
      encoding: 'utf8',
    });
    expect(stdout).toContain('- t1 (codex');
    expect(readdirSync(box.env.HOME)).toEqual([]);
  });

  test('keeps other settings, hooks, comments and a link', () => {
    const box = sandbox();
    const own =
      '{\n\t// mine\n\t"model": "opus",\n\t"hooks": {\n\t\t"SessionStart": [\n\t\t\t{\n\t\t\t\t"hooks": [{ "type": "command", "command": "date" }]\n\t\t\t}';
    box.write('dotfiles.json', `${own}\n\t\t]\n\t}\n}\n`);
    box.write('.claude/x');
    symlinkSync(box.path('dotfiles.json'), box.path(SETTINGS));
    box.run(INSTALL);
    expect(lstatSync(box.path(SETTINGS)).isSymbolicLink()).toBe(true);
    expect(box.read(SETTINGS).slice(0, own.length)).toBe(own);
    expect(box.read(SETTINGS)).toContain('\t\t\t\t\t\t"timeout": 10');
  });

  test('updates the command of an earlier installation in place', () => {
    const box = sandbox();
    const hook = { type: 'command', command: '/old/watcher hook run --client claude || true', timeout: 5 };
    box.write(SETTINGS, JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }));
    const { command } = box.json(INSTALL);
    expect(JSON.parse(box.read(SETTINGS)).hooks.SessionStart).toEqual([{ hooks: [{ ...hook, command }] }]);
  });

  test.each(['{"model": ', '{"model": "opus",}', '[]', '{"hooks":{"SessionStart":"date"}}'])(
    'leaves the settings %s untouched',
    (text) => {
      const box = sandbox();
      box.write(SETTINGS, text);
      expect(box.run(INSTALL)).toMatchObject({ code: 2, stderr: expect.stringContaining('left as it is') });
      expect(box.read(SETTINGS)).toBe(text);
    },
  );
});
