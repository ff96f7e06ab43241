import type { Command } from 'commander';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../../clients/clients.js';
import { describeDamage } from '../../domain/ledger/damage.js';
import type { DoctorReport } from '../../index.js';
import { age, oneLine, plural } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import type { Screen } from '../terminal/terminal.js';

export function addDoctor(program: Command): void {
  defineCommand(
    program,
    'doctor',
    'check the ledger and the hooks; exit 1 if anything in the ledger is damaged or lost',
    ['watcher doctor', 'watcher doctor --restore', 'watcher doctor --repair'],
  )
    .option('--restore', 'bring back a ledger that was deleted or cut short, from its copy in .git')
    .option('--repair', 'acknowledge the damage, and set the copy of a lost ledger aside; nothing is deleted')
    .action(reporting(({ watcher, flags }) => watcher.doctor(flags), describe));
}

/** Keeps the indent of a line that goes on from the one before. */
function asText(line: string): string {
  return (line.match(/^ */)?.[0] ?? '') + oneLine(line);
}

function describe(report: DoctorReport, _screen: Screen, { program }: Invocation): string[] {
  const { workspace, ledger, events_dir, copy_dir, counts, damage, repaired, restored, set_aside } = report;
  return [
    `workspace  ${workspace}`,
    `ledger     ${ledger} (${plural(counts.events, 'event')}, ${plural(counts.open, 'open task')})`,
    `markers    ${events_dir}`,
    `copy       ${copy_dir ?? 'none, as this is no git repository'}`,
    ...CLIENT_NAMES.flatMap((name) => describeClient(name, report)),
    '',
    ...repaired.map((entry) => `acknowledged: ${describeDamage(entry)}`),
    ...(restored ? [describeRestored(restored)] : []),
    ...set_aside.map((path) => `set aside: ${path}`),
    ...damage.map(describeDamage),
    conclusion(report, program),
  ].map(asText);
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

function describeClient(name: ClientName, { clients, last_called }: DoctorReport): string[] {
  const wirings = clients.filter(({ client }) => client === name);
  const calledAt = last_called[name];
  const lines = wirings.length > 0 ? wirings.map(describeWiring) : ['not wired'];
  if (calledAt) lines.push(`last called ${age(calledAt, Date.now())} ago`);
  else if (wirings[0])
    lines.push(['never called here.', ...CLIENTS[name].settings.approvals[wirings[0].scope]].join(' '));
  return lines.map((line, index) => `${(index === 0 ? name : '').padEnd(10)} ${line}`);
}

function describeWiring(wiring: DoctorReport['clients'][number]): string {
  const { plugin, settings_path, command_found, command_works, missing_events, obstacles } = wiring;
  const untried = command_found ? 'is found' : 'is NOT found';
  const tried = command_works ? 'works' : 'FAILS';
  return [
    `${obstacles.length > 0 ? 'BLOCKED' : 'wired'} in ${plugin ? 'the plugin, ' : ''}${settings_path}`,
    `its command ${command_works === null ? untried : tried}`,
    ...(missing_events.length > 0 ? [`no hook for ${missing_events.join(', ')}`] : []),
  ].join('; ');
}
