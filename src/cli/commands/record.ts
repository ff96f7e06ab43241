import { type Command, Option } from 'commander';
import type { RecordReport } from '../../index.js';
import { oneLine } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { collect, defineCommand, wholeNumber, withWatcher } from '../command.js';
import { printReport } from '../output.js';

const FLUSH_MS = 50;

export function addRecord(program: Command): void {
  const command = defineCommand(program, 'record', 'record a task that has been dispatched', [
    'watcher record t1 --agent codex --title "Fix the login test" --deadline 45m',
    'watcher record t2 --agent claude --expect out/report.md --pid "$!" --at "$launched" --best-effort',
    'watcher record t3 --agent codex --series digest --if-admitted && ./worker t3',
  ]);
  withRecordFlags(command)
    .argument('<id>', 'the task')
    .option('--pid <n>', "the worker's process; if it ends with no result, the task has crashed", wholeNumber)
    .option('--if-admitted', 'before a launch: record it only if no breaker refuses it, else exit 3')
    .option('--best-effort', 'exit 0 within 2 s; what the store cannot take is kept for a later command')
    .action(
      withWatcher(
        async ({ watcher, flags, json }: Invocation<{ best_effort?: boolean }>, task_id: string) => {
          printReport({ json }, await watcher.record({ task_id, ...flags }), describe);
          // A write may still be waiting for a silent server, and must not keep the dispatcher waiting too.
          if (flags.best_effort) setTimeout(() => process.exit(), FLUSH_MS).unref();
        },
      ),
    );
}

/** The flags that `record` and `run` share. */
export function withRecordFlags(command: Command): Command {
  return command
    .option('--agent <name>', 'who works on it')
    .addOption(new Option('--bot <name>', 'the same as --agent').conflicts('agent'))
    .option('--team <name>', "the agent's team")
    .option('--branch <name>', 'the git branch of the work')
    .option('--base <ref>', 'what the branch is to be merged into; the branch is then the deliverable')
    .option('--protect <glob>', 'paths that the work must leave alone; can be repeated', collect)
    .option('--only <glob>', 'the only paths that it may change; can be repeated', collect)
    .option('--title <text>', 'what it is about')
    .option(
      '--expect <path>',
      'an artifact, or a marker in place of the default one; can be repeated',
      collect,
    )
    .option('--series <key>', 'ties together the tasks that try the same thing')
    .option('--parent <id>', 'the task that handed this one on')
    .option('--deadline <duration>', 'after this it is stalled (90s, 45m, 6h, 7d)')
    .option('--at <time>', 'when the worker was launched (ISO 8601)')
    .option(
      '--host <name>',
      'the machine that has its files and process (default: WATCHER_HOST, else this one)',
    )
    .option('--dir <dir>', 'the work folder')
    .option('--check <command>', 'a shell command that the gate runs in the work folder to judge the task')
    .option('--key <key>', 'an idempotency key; a repeated one writes nothing');
}

function describe({ events, tasks, probe }: RecordReport): string[] {
  const verb = events.length > 0 ? 'recorded' : 'already recorded';
  return tasks.map(({ task_id, attempt, host }) => {
    const about = [`attempt ${attempt}`, host && `on ${oneLine(host)}`, probe && 'as the probe'];
    return `${verb} ${task_id} (${about.filter(Boolean).join(', ')})`;
  });
}
