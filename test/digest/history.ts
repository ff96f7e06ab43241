import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import { encodeLines } from '../../src/store/format/line.js';
import { LEDGER, minutesAgo } from '../support/sandbox.js';

export const hoursAgo = (hours: number) => minutesAgo(hours * 60).toISOString();

export const FAILED = { ...NOTHING_SEEN, status_detected: 'failure', signals: ['failure'] };
export const DONE = { ...NOTHING_SEEN, status_detected: 'done', deliverable_ok: true, signals: ['done'] };

/** An event of the task's first attempt, unless the fields say otherwise. */
export const event = (type: string, task_id: string, hours: number, fields = {}) => ({
  type,
  task_id,
  attempt: 1,
  at: hoursAgo(hours),
  ...fields,
});

/** The fields of the `finish` that `run` writes when an agent client has ended. */
export const used = (usage: object) => ({
  worker: { client: 'claude', usage, files: [], commands: 0, denials: [] },
});

export function writeLedger(workspace: string, drafts) {
  let ids = 0;
  const newId = () => String(ids++);
  mkdirSync(join(workspace, 'ledger/events'), { recursive: true });
  const lines = placeEvents(drafts, 0, newId).map((each) => encodeLines([each], newId(), 'whole'));
  writeFileSync(join(workspace, LEDGER), lines.join(''));
}
