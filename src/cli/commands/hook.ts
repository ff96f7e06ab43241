import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CLIENTS } from '../../hooks/clients.js';
import type { InstallReport } from '../../hooks/install.js';
import { oneLine } from '../../views/text.js';
import { type CommonFlags, defineCommand, exampleText, printReport } from '../command.js';

const CLIENT_FLAG = ['--client <name>', `required: ${CLIENTS.join(', ')}`] as const;
const INSTALL_EXAMPLE = 'watcher hook install --client claude';

export function addHook(program: Command): void {
  const hook = program
    .command('hook')
    .description("put the briefing in an agent client's context when a session starts")
    .addHelpText('after', exampleText([INSTALL_EXAMPLE]));

  defineCommand(hook, 'install', "add the hook to the project's settings, and keep all else in them", [
    INSTALL_EXAMPLE,
  ])
    .option(...CLIENT_FLAG)
    .action(async ({ client }: { client?: string }, command: Command) => {
      const { findProjectDir, installHook } = await import('../../hooks/install.js');
      const { C: dir, json = false } = command.optsWithGlobals<CommonFlags>();
      const report = installHook(client, dir === undefined ? findProjectDir(process.cwd()) : resolve(dir));
      await printReport({ json }, { ...report, warnings: [] }, describe);
    });

  // Here for its help alone: the launcher hands `hook run` straight to src/hooks/run.ts.
  hook
    .command('run')
    .description("what the client calls, with the event's JSON on standard input; always exits 0")
    .option(...CLIENT_FLAG)
    .option('-C <dir>', 'the workspace')
    .addHelpText(
      'after',
      exampleText([`echo '{"hook_event_name":"SessionStart"}' | watcher hook run --client claude`]),
    );
}

function describe({ changed, settings_path }: InstallReport): string[] {
  return [
    `${changed ? 'Installed' : 'Already installed'} in ${oneLine(settings_path)}.`,
    'Claude Code sessions that start in that project now get the briefing, once the folder is trusted.',
  ];
}
