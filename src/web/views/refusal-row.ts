import type { RefusedDispatch } from '../../views/digest.js';
import { oneLine } from '../../views/text.js';
import { line, name, type Place } from './task-row.js';

export interface RefusalRow extends Place {
  readonly id: string;
  readonly title: string;
  readonly agent: string;
  readonly rules: string;
  readonly message: string;
  readonly times: number;
  /** The last time. */
  readonly atMs: number;
  readonly wasAdmittedLater: boolean;
}

export function refusalRow(refusal: RefusedDispatch, place: Place): RefusalRow {
  return {
    id: refusal.task_id,
    title: line(refusal.title),
    agent: name(refusal.agent),
    ...place,
    rules: line(refusal.rules.join(', ')),
    message: oneLine(refusal.message),
    times: refusal.times,
    atMs: Date.parse(refusal.at),
    wasAdmittedLater: refusal.admitted_later,
  };
}
