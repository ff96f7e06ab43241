import type { Command } from 'commander';
import { needsMending } from '../../domain/tasks/landing.js';
import type { LandReport } from '../../views/land-report.js';
import { oneLine, plural } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { interruptible } from '../signals.js';
import { toCopy } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';
import { printError } from '../terminal/terminal.js';

export function addLand(program: Command): void {
  defineCommand(
    program,
    'land',
    'merge accepted branches into their base, if the checks pass on the result; exit 1 if any is left',
    ['watcher land', 'watcher land t1 t2 --squash', 'watcher land --dry-run'],
  )
    .argument('[id...]', 'the tasks, in this order (default: all that are accepted, the oldest first)')
    .option('--dry-run', 'run the checks and say what would land, but move no branch')
    .option('--squash', 'make one commit for each task, in place of a merge')
    .action(
      reporting(
        ({ watcher, flags }, ids: string[]) =>
          interruptible((signal) => watcher.land(ids, { ...flags, on_notice: printError, signal })),
        describe,
      ),
    );
}

function describe(report: LandReport, screen: Screen, { program }: Invocation): string[] {
  const { dry_run, landed, left, passed_over, bases, checks_run } = report;
  const rows = [
    ...landed.map(({ task_id, commit }) =>
      dry_run
        ? `${task_id}  ${screen.paint('green', 'would land')}`
        : `${task_id}  ${screen.paint('green', 'landed')} as ${commit.slice(0, 7)}`,
    ),
    ...left.flatMap(({ task_id, reason, message, next_command }) => [
      `${task_id}  ${screen.paint('yellow', dry_run ? 'would be left' : 'left')}, for ${reason}: ${oneLine(message)}`,
      // A worker can mend its branch only against what has really landed.
      ...(dry_run && needsMending(reason) ? [] : [`  ${next_command}`]),
    ]),
    ...passed_over.map(({ task_id, message }) => `${task_id}  passed over: ${oneLine(message)}`),
  ];
  if (rows.length === 0)
    return [`No accepted branch is waiting to land; \`${program} status\` shows what is open.`];
  const runs = `${plural(checks_run, 'run')} of the check`;
  if (dry_run) return [...rows, '', `After ${runs}, nothing was moved.`];
  return [
    ...rows,
    '',
    `${landed.length} landed and ${left.length} left, after ${runs}.`,
    ...bases.flatMap(({ base, undo_command }) =>
      toCopy(`To take ${oneLine(base)} back:`, oneLine(undo_command), screen),
    ),
    ...(landed.length > 0
      ? toCopy('To remove what has landed from the disk:', `${program} clean`, screen)
      : []),
  ];
}
