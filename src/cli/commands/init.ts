import type { Command } from 'commander';
import type { InitReport, InitSetting } from '../../index.js';
import { oneLine } from '../../views/text.js';
import { defineCommand, reporting } from '../command.js';

export function addInit(program: Command): void {
  defineCommand(program, 'init', "find each repository's check and set-up, and write them to the config", [
    'watcher init --dry-run',
    'watcher init',
  ])
    .option('--dry-run', 'say what would be written, and write nothing')
    .action(reporting(({ watcher, flags }) => watcher.init(flags), describe));
}

function describe({ dry_run, config_path, settings, included, next_command }: InitReport): string[] {
  const wrote = dry_run ? 'Would write' : 'Wrote';
  const lineOf = ({ key, command, found_in }: InitSetting): string => {
    const ifNone = key.endsWith('.check')
      ? `no check was found; put the command that tests the project in ${config_path}`
      : 'nothing to install was found';
    if (command === null) return `${key}: ${ifNone}`;
    const origin = found_in.length > 0 ? `from ${found_in.join(' and ')}` : 'kept as it was';
    return `${key}: ${command || '""'} (${origin})`;
  };
  return [
    ...settings.map(lineOf),
    ...(settings.some(({ found_in }) => found_in.length > 0) ? [`${wrote} ${config_path}`] : []),
    ...(included.length > 0
      ? [`${wrote} .worktreeinclude, so that each worktree gets ${included.join(', ')}`]
      : []),
    `Next: ${next_command}`,
  ].map(oneLine);
}
