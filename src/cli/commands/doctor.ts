import type { Command } from 'commander';
import { CLIENT_NAMES } from '../../clients/clients.js';
import { describeDamage } from '../../domain/ledger/damage.js';
import type { DoctorReport } from '../../index.js';
import { oneLine, plural } from '../../views/text.js';
import { defineCommand, ownFlags } from '../command.js';
import { EXIT_NO } from '../exit-codes.js';
import { withWatcher } from '../invocation.js';
import { printReport } from '../output.js';

export function addDoctor(program: Command): void {
  defineCommand(
    program,
    'doctor',
    'read the whole ledger and name what is damaged or lost; exit 1 if anything is',
    ['watcher doctor', 'watcher doctor --restore', 'watcher doctor --repair'],
  )
    .option('--restore', 'bring back a ledger that was deleted or cut short, from its copy in .git')
    .option('--repair', 'acknowledge the damage, and set the copy of a lost ledger aside; nothing is deleted')
    .action((_flags, command: Command) =>
      withWatcher(command, async (invocation) => {
        const report = await invocation.watcher.doctor(ownFlags(command));
        if (!report.ok) process.exitCode = EXIT_NO;
        printReport(invocation, report, (report) => describe(report, invocation.program).map(oneLine));
      }),
    );
}

function describe(report: DoctorReport, program: string): string[] {
  const { workspace, ledger, events_dir, copy_dir, counts, clients, damage, repaired, restored, set_aside } =
    report;
  return [
    `workspace  ${workspace}`,
    `ledger     ${ledger} (${plural(counts.events, 'event')}, ${plural(counts.open, 'open task')})`,
    `markers    ${events_dir}`,
    `copy       ${copy_dir ?? 'none, as this is no git repository'}`,
    ...CLIENT_NAMES.flatMap((name) => describeWirings(name, clients)),
    '',
    ...repaired.map((entry) => `acknowledged: ${describeDamage(entry)}`),
    ...(restored ? [describeRestored(restored)] : []),
    ...set_aside.map((path) => `set aside: ${path}`),
    ...damage.map(describeDamage),
    conclusion(report, program),
  ];
}

function describeRestored({ events, files }: NonNullable<DoctorReport['restored']>): string {
  if (events + files.length === 0) return 'There was nothing to restore.';
  return `Restored ${plural(events, 'event')}${files.length > 0 ? ` and ${plural(files.length, 'file')} of ledger/.local` : ''}.`;
}

function conclusion({ ok, lost }: DoctorReport, program: string): string {
  if (ok) return 'The ledger is sound.';
  return lost.length > 0
    ? `The copy has what this workspace has lost. \`${program} doctor --restore\` brings it back, and keeps what was recorded since. If you meant to start afresh, \`${program} doctor --repair\` sets the copy aside.`
    : `The other lines still count. Record again whatever was lost, then acknowledge with \`${program} doctor --repair\`.`;
}

function describeWirings(name: string, clients: DoctorReport['clients']): string[] {
  const lines = clients
    .filter(({ client }) => client === name)
    .map(({ settings_path, command_found, missing_events }) => {
      const missing = missing_events.length > 0 ? `; no hook for ${missing_events.join(', ')}` : '';
      return `wired in ${settings_path}; its command is ${command_found ? 'found' : 'NOT found'}${missing}`;
    });
  return (lines.length > 0 ? lines : ['not wired']).map((line) => `${name.padEnd(10)} ${line}`);
}
