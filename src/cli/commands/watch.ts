import type { Command } from 'commander';
import type { WatchNotice } from '../../index.js';
import { localTime, oneLine } from '../../views/text.js';
import { detailOf, newsOf } from '../../views/wording.js';
import { defineCommand, withWatcher } from '../command.js';
import { printStream } from '../output.js';
import { stopSignal } from '../signals.js';
import { COLOURS } from '../terminal/format.js';
import { currentScreen, warn } from '../terminal/terminal.js';

const DETAILS = `
Each change is reported once by every watch that runs, or else by the next one.

The --exec command gets WATCHER_MESSAGE, a line for a person. It also gets
WATCHER_ with TASK_ID, WORKSPACE, CHANGE (state, question or verdict), STATUS,
STATE, TITLE, SUMMARY, CAUSE, QUESTION and VERDICT, each one line or empty.
Make it safe to repeat: a run that a restart cuts short happens again, and one
that fails is tried watch.exec_tries times. Up to 8 run at once, those of one
task in order. A new command runs for the latest change of each open task.`;

export function addWatch(program: Command): void {
  defineCommand(program, 'watch', 'report each change of an open task as it happens', [
    'watcher watch',
    `watcher watch --exec 'notify-send watcher "$WATCHER_MESSAGE"'`,
  ])
    .option(
      '--exec <command>',
      'run at least once for each change, question and verdict, with the task as JSON on standard input',
    )
    .option('--exec-timeout <duration>', 'end a run after this (default: watch.exec_timeout, 30s)')
    .option('--poll', 'use no file notifications, only a sweep each second')
    .addHelpText('after', DETAILS)
    .action(
      withWatcher(({ watcher, flags, json }) => {
        const notices = watcher.watch({ ...flags, signal: stopSignal(), on_warning: warn });
        return printStream({ json }, notices, (notice) => describe(notice, watcher.workspace));
      }),
    );
}

function describe(notice: WatchNotice, workspace: string): string {
  if (notice.type === 'ready') return `Watching the open tasks of ${oneLine(workspace)}. Ctrl-C stops.`;
  const state = currentScreen().paint(COLOURS[notice.group], newsOf(notice));
  return [localTime(new Date()), notice.task_id, state, detailOf(notice)].filter(Boolean).join('  ');
}
