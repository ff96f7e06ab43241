import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../scripts/programs.mjs';
import { suggest } from '../../src/cli/completion/suggest.js';
import { typedWords } from '../../src/cli/completion/typed-words.js';
import { LAUNCHER, sandbox } from '../support/sandbox.js';

describe('suggestions follow the definitions', () => {
  const program = new Command('watcher').option('-C <dir>');
  program
    .command('end')
    .argument('<id...>')
    .option('--how <way>', 'required: soft, hard')
    .option('--note <text>');
  program.command('again').argument('<id>').argument('[command...]').option('--parent <id>');
  program.command('group').command('inner').option('--file <path>');
  const openTasks = async (workspace = 't') => [{ word: `${workspace}1` }, { word: `${workspace}2` }];

  test.each([
    ['watcher ', ['end', 'again', 'group', 'help']],
    ['A=b watcher g', ['group']],
    ['watcher group i', ['inner']],
    ['watcher end --', ['--how', '--note', '--help']],
    ['watcher end --how ', ['soft', 'hard']],
    ['watcher end --how=h', ['--how=hard']],
    ['watcher end --note ', []],
    ['watcher end --note "a b" t1 ', ['t2']],
    ['watcher end \\\n "t', ['t1', 't2']],
    [`watcher -C 'a b'\\ c end `, ['a b c1', 'a b c2']],
    ['watcher again --parent ', ['t1', 't2']],
    ['watcher again t1 -- ls -', '/files'],
    ['watcher group inner --file ', '/files'],
    ['watcher group inner ', []],
  ])('%j', async (line, expected) => {
    const answer = await suggest(program, typedWords(line), openTasks);
    expect(typeof answer === 'string' ? answer : answer.map(({ word }) => word)).toEqual(expected);
  });
});

test('the script is printed beside a broken config, the library gives the same, and another shell is refused', async () => {
  const box = sandbox();
  const report = await (await box.open()).completion('zsh');
  box.write('watcher.config.json', '{');
  expect(box.run(['completion', 'zsh'])).toEqual({ code: 0, stdout: report.script, stderr: '' });
  expect(box.json(['completion', 'zsh'])).toEqual(report);
  expect(box.run(['completion', 'csh'])).toMatchObject({ code: 2, stderr: expect.stringContaining('bash') });
});

const ZSH = 'PS1="READY>"; autoload -U compinit;';
const SETUPS = [
  ['bash', 'rc', 'PS1="READY>"; eval "$(watcher completion bash)"', ['--rcfile', 'rc', '-i']],
  ['zsh', '.zshrc', `${ZSH} compinit -u; eval "$(watcher completion zsh)"`, ['-d', '-i']],
  [
    'zsh',
    '.zshrc',
    `${ZSH} watcher completion zsh > bin/_watcher; fpath=($PWD/bin $fpath); compinit -u`,
    ['-d', '-i'],
  ],
  [
    'fish',
    'rc',
    'function fish_prompt; echo "READY>"; end; watcher completion fish | source',
    ['-N', '-iC', 'source rc'],
  ],
] as const;

/** What is typed after `watcher `, and the arguments that the shell then passes. */
const TYPED = [
  ['clo\tfix\t--stat\tcan\t', 'close|fix-login|--status|cancelled'],
  ['wait 작\tme@h\t', 'wait|작업-1|me@host+1'],
  ['status --state=stal\t', 'status|--state=stalled'],
  ['-C "other place" log \t', '-C|other place|log|#7'],
  ['import histo\t', 'import|history.jsonl'],
  // Two ids fit, so their titles are shown. Ctrl-U then clears the line.
  ["close '$(touch evaluated)' twin-\t\t\x15watcher log twin-b\t", 'log|twin-b'],
];

describe.each(SETUPS)('in %s, set up through %s (%#)', (shell, file, setup, flags) => {
  test.skipIf(!findProgram(shell))(
    'Tab completes commands, flags, values, files and ids, all as text',
    async () => {
      const box = sandbox();
      const watcher = await box.open();
      const title = '$(touch evaluated) `touch evaluated` (touch evaluated): \\ "\n\x1b[2J';
      for (const task_id of ['fix-login', 'fix-closed', '작업-1', 'me@host+1', 'twin-a', 'twin-b'])
        await watcher.record({ task_id, title });
      await watcher.close('fix-closed', { status: 'cancelled' });
      box.write('other place/watcher.config.json');
      box.run(['-C', 'other place', 'record', '#7']);
      box.write('history.jsonl');
      box.write(file, setup);
      box.write(
        'bin/watcher',
        `#!/bin/sh\n[ "$1" = completion ] && exec "${process.execPath}" "${LAUNCHER}" "$@"\nIFS='|'; echo "$*" >> ran; echo 'RAN!'\n`,
      );
      chmodSync(box.path('bin/watcher'), 0o755);

      const keys = JSON.stringify(TYPED.map(([typed]) => `watcher ${typed}\r`));
      const LC_ALL = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
      const folders = { ZDOTDIR: box.root, XDG_CONFIG_HOME: box.env.HOME, XDG_DATA_HOME: box.root };
      // Without this folder, fish starts to read all the manual pages.
      box.write('fish/generated_completions/.keep');
      const typing = spawnSync(
        'python3',
        [resolve('test/support/type-into-shell.py'), keys, shell, ...flags],
        {
          cwd: box.root,
          env: { ...box.env, ...folders, LC_ALL, TERM: 'xterm', PATH: `${box.path('bin')}:${box.env.PATH}` },
          encoding: 'utf8',
        },
      );
      expect(typing).toMatchObject({ status: 0, stderr: '' });
      expect(box.read('ran').trimEnd().split('\n')).toEqual(TYPED.map(([, passed]) => passed));
      expect(existsSync(box.path('evaluated'))).toBe(false);
    },
  );
});
