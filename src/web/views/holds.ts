import { heldName } from '../../domain/admission/hold.js';
import type { Hold } from '../../index.js';
import { oneLine, shellWord } from '../../views/text.js';
import { line } from './task-row.js';

export interface HoldView extends Hold {
  /** What ends it before its time. */
  readonly command: string;
}

export function holdView(hold: Hold, program: string): HoldView {
  const { agent, series, title, message } = hold;
  return {
    ...hold,
    agent: agent && line(agent),
    series: series && line(series),
    title: title && line(title),
    message: oneLine(message),
    command: `${program} ${commandOf(hold)}`,
  };
}

function commandOf(hold: Hold): string {
  // No reset makes room for an agent that is full.
  if (hold.rule === 'max_running') return `wait --any ${hold.task_ids.map(shellWord).join(' ')}`;
  // Only time or the config lifts a budget.
  if (hold.rule === 'max_cost') return 'status --since 24h';
  const subject = hold.agent === null ? '--series' : '--agent';
  return `breakers reset ${subject} ${shellWord(heldName(hold))} --note mended`;
}
