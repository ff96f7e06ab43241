import type { Command } from 'commander';
import type { BreakersReport, ResetReport, ResetRequest } from '../../index.js';
import { capitalised, oneLine } from '../../views/text.js';
import type { Invocation } from '../command.js';
import { defineCommand, reporting } from '../command.js';
import { holdTable } from '../screens/hold-table.js';
import { wrap } from '../terminal/layout.js';
import type { Screen } from '../terminal/terminal.js';

export function addBreakers(program: Command): void {
  const breakers = defineCommand(program, 'breakers', 'list what is held, why, and until when', [
    'watcher breakers',
    'watcher breakers reset --agent codex --note "its token was renewed"',
  ]).action(reporting(({ watcher }) => watcher.breakers(), list));
  defineCommand(
    breakers,
    'reset',
    "forget an agent's or a series' trouble so far, once its cause is mended",
    [
      'watcher breakers reset --agent codex --note "its token was renewed"',
      'watcher breakers reset --series "Build sales digest" --note "the script is back"',
    ],
  )
    .option('--agent <name>', 'the agent')
    .option('--series <key>', 'the series, by its key or a title')
    .option('--note <text>', 'required: what was mended')
    .option('--at <time>', 'when (ISO 8601)')
    .action(
      reporting(
        ({ watcher, flags }: Invocation<ResetRequest>) => watcher.resetBreakers(flags),
        describeReset,
      ),
    );
}

function list({ holds, budgets }: BreakersReport, screen: Screen): string[] {
  const open = budgets.filter(({ cost_usd, max_cost_usd }) => cost_usd < max_cost_usd);
  return [
    ...(holds.length === 0 ? ['Nothing is held.'] : holdTable(holds, screen)),
    ...open.flatMap(({ message }) => wrap(`${capitalised(oneLine(message))}.`, screen)),
  ];
}

function describeReset({ events }: ResetReport): string[] {
  return events.flatMap((event) =>
    event.type === 'reset'
      ? oneLine(`reset the ${event.agent ? 'agent' : 'series'} ${event.agent ?? event.series}`)
      : [],
  );
}
