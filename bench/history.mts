// A ledger as a fleet of 500 tasks a day leaves it, ending now. Most tasks are a series of their own.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Draft, Observation } from '../src/domain/ledger/events.js';
import { placeEvents } from '../src/domain/ledger/stored-events.js';
import { keyOfTitle } from '../src/domain/tasks/series.js';
import { encodeLines } from '../src/store/format/line.js';

export interface HistoryShape {
  readonly events: number;
  readonly open: number;
  readonly tasksADay?: number;
  readonly endMs?: number;
}

export const AGENTS = ['codex', 'claude', 'gemini', 'cowork'];
const TOPICS = ['Fix the flaky login test', '주간 매출 보고서 작성', 'Review the migration plan for shard'];
const EVENTS_PER_WRITE = 10_000;

export function titleOf(task: number): string {
  return task % 20 === 0 ? 'Build the sales digest' : `${TOPICS[task % TOPICS.length]} ${task}`;
}

/** The closed tasks are `t0`, `t1` and so on, and the open ones `open0`, `open1`. A third of those have a marker. */
export function writeHistory(workspace: string, shape: HistoryShape): void {
  const eventsDir = join(workspace, 'ledger', 'events');
  mkdirSync(eventsDir, { recursive: true });
  let [seq, ids] = [0, 0];
  const newId = (): string => (ids++).toString(36).padStart(12, '0');
  let batch: Draft[] = [];
  const flush = (): void => {
    const lines = placeEvents(batch, seq, newId).map((event) => encodeLines([event], newId(), 'whole'));
    appendFileSync(join(workspace, 'ledger', 'delegations.jsonl'), lines.join(''));
    seq += batch.length;
    batch = [];
  };
  for (const draft of history(shape)) if (batch.push(draft) === EVENTS_PER_WRITE) flush();
  flush();
  for (let task = 0; task < shape.open; task += 3) {
    const ending = task % 30 === 0 ? 'failure-envelope.json' : 'result.json';
    writeFileSync(join(eventsDir, `open${task}.${ending}`), '{"summary":"Done."}');
  }
}

function* history({
  events,
  open,
  tasksADay = 500,
  endMs: nowMs = Date.now(),
}: HistoryShape): Generator<Draft> {
  const everyMs = 86_400_000 / tasksADay;
  const closed = Math.floor((events - open) / 2);
  for (let task = 0; task < closed; task++) {
    const startMs = nowMs - 3_600_000 - (closed - task) * everyMs;
    yield dispatch(`t${task}`, task, startMs);
    yield close(`t${task}`, task % 10 === 7, startMs + everyMs / 2);
  }
  for (let task = 0; task < open; task++) yield dispatch(`open${task}`, closed + task, nowMs - 600_000);
}

function dispatch(task_id: string, task: number, atMs: number): Draft {
  const [at, agent] = [new Date(atMs).toISOString(), AGENTS[task % AGENTS.length]];
  const key = task % 10 === 0 ? `key-${task}` : undefined;
  const title = titleOf(task);
  return { type: 'dispatch', at, task_id, attempt: 1, agent, title, title_key: keyOfTitle(title, at), key };
}

function close(task_id: string, failed: boolean, atMs: number): Draft {
  const [at, status] = [new Date(atMs).toISOString(), failed ? 'failure' : 'done'] as const;
  const seen: Observation = {
    status_detected: status,
    crash: false,
    deliverable_ok: !failed,
    stalled: false,
    signals: failed ? ['failure'] : ['result', 'done'],
    marker_at: at,
  };
  return { type: 'close', at, task_id, attempt: 1, status, verified: !failed, seen };
}
