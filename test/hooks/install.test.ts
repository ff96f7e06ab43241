import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { uninstallHooks } from '../../src/hooks/install.js';
import { payload } from '../support/hooks.js';
import { LAUNCHER, sandbox } from '../support/sandbox.js';

const CLAUDE = '.claude/settings.json';
const CODEX = '.codex/hooks.json';
const install = (client: string, ...flags: string[]) => ['hook', 'install', '--client', client, ...flags];
const uninstall = (client: string, ...flags: string[]) => ['hook', 'uninstall', '--client', client, ...flags];
const own = (command: string) => ({ hooks: [{ type: 'command', command }] });

describe.each([
  ['claude', CLAUDE, 'UserPromptSubmit', 10],
  ['codex', CODEX, 'UserPromptSubmit', 10],
  ['gemini', '.gemini/settings.json', 'BeforeAgent', 10_000],
  ['qwen', '.qwen/settings.json', 'UserPromptSubmit', 10_000],
])('%s', (client, file, event, timeout) => {
  test('install registers a command that works, says what to approve, and can be repeated', () => {
    const box = sandbox();
    box.git('init');
    box.write('sub/file');
    expect(box.run(install(client), { cwd: box.path('sub') }).stdout).toMatch(/were installed in .*approve/s);
    const installed = box.read(file);
    expect(box.json(install(client)).changed).toBe(false);
    expect(box.read(file)).toBe(installed);
    expect(box.git('status', '--porcelain', '-uall')).toBe(`?? ${file}\n?? sub/file\n`);
    expect(readdirSync(box.env.HOME)).toEqual([]);

    const groups = JSON.parse(installed).hooks[event];
    expect(groups).toEqual([
      { hooks: [{ type: 'command', command: expect.stringMatching(/ \|\| true$/), timeout }] },
    ]);
    box.run(['record', 't1']);
    const input = payload('claude-UserPromptSubmit', { cwd: box.root, hook_event_name: event });
    expect(
      spawnSync('sh', ['-c', groups[0].hooks[0].command], { input, env: box.env, encoding: 'utf8' }).stdout,
    ).toContain('- t1 ');
  });

  test('the user scope is in the home folder, and uninstall leaves no trace there', () => {
    const box = sandbox();
    box.run(install(client, '--scope', 'user'));
    expect(readFileSync(join(box.env.HOME, file), 'utf8')).toContain(`--client ${client}`);
    expect(box.json(['doctor']).clients).toMatchObject([
      { client, scope: 'user', command_found: true, missing_events: [] },
    ]);
    expect([1, 2].map(() => box.json(uninstall(client, '--scope', 'user')).changed)).toEqual([true, false]);
    expect([...readdirSync(box.env.HOME), ...readdirSync(box.root)]).toEqual([]);
  });

  test('a dry run writes nothing', () => {
    const box = sandbox();
    expect(box.run(install(client, '--dry-run')).stdout).toMatch(
      new RegExp(`would be installed.*${event}: `, 's'),
    );
    expect(readdirSync(box.root)).toEqual([]);
    box.run(install(client));
    expect(box.json(uninstall(client, '--dry-run')).changed).toBe(true);
    expect(existsSync(box.path(file))).toBe(true);
  });
});

test.each([
  ['copilot', '.github/hooks/watcher.json', '.copilot/hooks/watcher.json'],
  ['opencode', '.opencode/plugins/watcher.js', '.config/opencode/plugins/watcher.js'],
  ['pi', '.pi/extensions/watcher.js', '.pi/agent/extensions/watcher.js'],
])('%s gets a file of its own, which uninstall takes away with its folders', (client, ...files) => {
  const box = sandbox();
  box.write('watcher.config.json', '{}');
  const paths = [box.path(files[0]), join(box.env.HOME, files[1])];
  for (const [index, scope] of ['project', 'user'].entries()) {
    const settings_path = paths[index];
    expect(box.json(install(client, '--scope', scope))).toMatchObject({ changed: true, settings_path });
    expect(box.json(install(client, '--scope', scope)).changed).toBe(false);
    expect(box.json(['doctor']).clients).toMatchObject([
      { client, settings_path, command_found: true, missing_events: [] },
    ]);
    box.run(uninstall(client, '--scope', scope));
  }
  expect(
    [...readdirSync(box.env.HOME), ...readdirSync(box.root)].filter((name) => name.startsWith('.')),
  ).toEqual([]);
});

test('a script of an earlier release is renewed, and one that the user has made their own is kept', () => {
  const box = sandbox();
  const file = '.pi/extensions/watcher.js';
  box.run(install('pi'));
  const script = box.read(file);
  box.write(file, script.replace('session_compact', 'older'));
  box.run(install('pi'));
  expect(box.read(file)).toBe(script);

  const edited = script.slice(script.indexOf('\n') + 1);
  box.write(file, edited);
  expect(box.run(install('pi'))).toMatchObject({ code: 2, stderr: expect.stringContaining('is your own') });
  expect(box.json(uninstall('pi')).changed).toBe(false);
  expect(box.read(file)).toBe(edited);
});

test.each([
  '{}',
  '{ }\n',
  '{\n}\n',
  '{"model":"opus"}',
  '{"hooks":{}}\n',
  '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
  '// only a comment\n',
  '{\n  // none yet\n}',
  '\ufeff{\r\n\t"model": "opus", // mine\r\n\t"hooks": { /* a */ "Stop": [{"hooks": [{"command": "date"}]} // b\r\n\t] } // c\r\n}\r\n',
])('install, then uninstall, gives back %j', async (text) => {
  const box = sandbox();
  box.write(CLAUDE, text);
  box.run(install('claude'));
  expect((await (await box.open()).doctor()).clients).toMatchObject([{ missing_events: [] }]);
  uninstallHooks({ client: 'claude' }, box.root);
  expect(box.read(CLAUDE)).toBe(text);
});

test('uninstall keeps what the user has added around and beside our hooks since', () => {
  const box = sandbox();
  box.run(install('codex'));
  const { hooks } = JSON.parse(box.read(CODEX));
  hooks.Stop.push(own('after'));
  hooks.SessionStart[0].hooks.push(...own('beside').hooks);
  box.write(CODEX, JSON.stringify({ hooks, later: true }, null, 4));
  expect(box.json(uninstall('codex')).approvals).toEqual([expect.stringContaining('approve them again')]);
  expect(box.read(CODEX)).toBe(
    JSON.stringify({ hooks: { SessionStart: [own('beside')], Stop: [own('after')] }, later: true }, null, 4),
  );
});

test("a link and the file's mode are kept", () => {
  const box = sandbox();
  box.write('dotfiles.json', '{}');
  chmodSync(box.path('dotfiles.json'), 0o600);
  box.write('.claude/x');
  symlinkSync(box.path('dotfiles.json'), box.path(CLAUDE));
  box.run(install('claude'));
  expect([lstatSync(box.path(CLAUDE)).isSymbolicLink(), statSync(box.path(CLAUDE)).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
  expect(box.read('dotfiles.json')).toContain('hook run');
});

test('doctor names a command that cannot be found, and install mends it in place', () => {
  const box = sandbox();
  const groups = [own('/gone/watcher hook run --client codex || true'), own('date')];
  box.write(CODEX, JSON.stringify({ hooks: { SessionStart: groups } }));
  expect(box.run(['doctor'])).toMatchObject({
    stdout: expect.stringMatching(
      /claude +not wired\ncodex +BLOCKED in .*NOT found; no hook for UserPromptSubmit/,
    ),
    stderr: expect.stringContaining('watcher hook install --client codex'),
  });
  box.run(install('codex'));
  expect(JSON.parse(box.read(CODEX)).hooks.SessionStart).toEqual([
    own(expect.stringContaining(LAUNCHER)),
    own('date'),
  ]);
});

test('a Codex hook that works is never changed, because that would switch it off', () => {
  const box = sandbox();
  box.write('other/watcher');
  const earlier = own('./other/watcher hook run --client codex || true');
  box.write(CODEX, JSON.stringify({ hooks: { SessionStart: [earlier] } }));
  box.run(install('codex'));
  expect(JSON.parse(box.read(CODEX)).hooks.SessionStart).toEqual([earlier]);
});

test('a hook that the user has made their own is kept by install and by uninstall', () => {
  const box = sandbox();
  const groups = [
    own('./prep.sh && watcher hook run --client claude -C ..'),
    { matcher: 'compact', ...own('watcher hook run --client claude') },
  ];
  const text = JSON.stringify({ hooks: { SessionStart: groups } });
  box.write(CLAUDE, text);
  expect(box.json(install('claude')).warnings).toHaveLength(2);
  expect(JSON.parse(box.read(CLAUDE)).hooks.SessionStart).toEqual([...groups, expect.anything()]);
  box.run(uninstall('claude'));
  expect(box.read(CLAUDE)).toBe(text);
});

test.each([
  ['codex', CODEX, '// a comment and no newline', 'Codex cannot read it'],
  ['claude', CLAUDE, '{"disableAllHooks":true}', 'no hook runs'],
])('install and doctor say what keeps %s from running the hooks', (client, file, text, warning) => {
  const box = sandbox();
  box.write(file, text);
  for (const command of [install(client), ['doctor']])
    expect(box.run(command)).toMatchObject({ code: 0, stderr: expect.stringContaining(warning) });
});

test('a key that stands twice is refused, and the home folder gets no ledger', () => {
  const box = sandbox();
  box.write(CLAUDE, '{"hooks":{},"hooks":{}}');
  expect(box.run(install('claude'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has a key twice'),
  });
  box.run(install('claude'), { cwd: box.env.HOME });
  expect(readdirSync(box.env.HOME)).toEqual(['.claude']);
});

test.each([
  '{"model": ',
  '{"model": "opus",}',
  '[]',
  '{"hooks":{"Stop":"date"}}',
  Buffer.from('{"a":"\xe9"}', 'latin1'),
])('the settings %s are left untouched', (content) => {
  const box = sandbox();
  box.write(CLAUDE, content);
  for (const command of [install('claude'), uninstall('claude')]) {
    expect(box.run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining('left as it is') });
  }
  expect(readFileSync(box.path(CLAUDE))).toEqual(Buffer.from(content));
});
