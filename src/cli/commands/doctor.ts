import type { Command } from 'commander';
import { CLIENT_NAMES } from '../../clients/clients.js';
import { describeDamage } from '../../domain/damage.js';
import type { DoctorOptions, DoctorReport } from '../../index.js';
import { oneLine, plural } from '../../views/text.js';
import { defineCommand, ownFlags, printReport, withWatcher } from '../command.js';
import { EXIT_NO } from '../exit-codes.js';

export function addDoctor(program: Command): void {
  defineCommand(program, 'doctor', 'read the whole ledger and name what is damaged; exit 1 if anything is', [
    'watcher doctor',
    'watcher doctor --repair',
  ])
    .option('--repair', 'acknowledge the damage by appending; nothing is rewritten')
    .action((_flags, command: Command) =>
      withWatcher(command, async (session) => {
        const report = await session.watcher.doctor(ownFlags<DoctorOptions>(command));
        if (!report.ok) process.exitCode = EXIT_NO;
        await printReport(session, report, (report) => describe(report).map(oneLine));
      }),
    );
}

function describe({
  ok,
  workspace,
  ledger,
  events_dir,
  counts,
  clients,
  damage,
  repaired,
}: DoctorReport): string[] {
  return [
    `workspace  ${workspace}`,
    `ledger     ${ledger} (${plural(counts.events, 'event')}, ${plural(counts.open, 'open task')})`,
    `markers    ${events_dir}`,
    ...CLIENT_NAMES.flatMap((name) => describeWirings(name, clients)),
    '',
    ...repaired.map((entry) => `acknowledged: ${describeDamage(entry)}`),
    ...damage.map(describeDamage),
    ok
      ? 'The ledger is sound.'
      : 'The other lines still count. Record again whatever was lost, then acknowledge with `watcher doctor --repair`.',
  ];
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
