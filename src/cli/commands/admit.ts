import { type Command, Option } from 'commander';
import type { AdmitReport, AdmitRequest } from '../../index.js';
import { oneLine } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { EXIT_CODES } from '../output.js';

export function addAdmit(program: Command): void {
  defineCommand(
    program,
    'admit',
    'ask the breakers about a dispatch, and write nothing; exit 3 if they refuse',
    [
      'watcher admit --agent codex --title "Build sales digest"',
      'watcher admit --agent codex --series digest --json',
    ],
  )
    .option('--agent <name>', 'required: who would work on it')
    .addOption(new Option('--bot <name>', 'the same as --agent').conflicts('agent'))
    .option('--series <key>', 'its series')
    .option('--parent <id>', 'the task that hands it on, if it has no series of its own')
    .option('--title <text>', 'its title, if it has neither')
    .option('--dir <path>', 'where it would be done, if that is in another repository')
    .option('--at <time>', 'the time at which the rules are applied (ISO 8601)')
    .action(
      reporting(
        async ({ watcher, flags }: Invocation<AdmitRequest>) => {
          const report = await watcher.admit(flags);
          if (!report.admitted) process.exitCode = EXIT_CODES.not_admitted;
          return report;
        },
        (report) => describe(report).map(oneLine),
      ),
    );
}

function describe({ admitted, probe, blocks, fallback_agent, budgets }: AdmitReport): string[] {
  if (admitted)
    return [
      probe ? 'admitted, as the probe: once it is recorded, others wait for its end' : 'admitted',
      ...budgets.map(({ message }) => message),
    ];
  return [
    ...blocks.map(({ rule, message }) => `refused by ${rule}: ${message}`),
    ...(fallback_agent === null ? [] : [`the agent "${fallback_agent}" may take it instead`]),
  ];
}
