import { expect } from 'vitest';
import { parseConfig, policyOf } from '../../src/domain/config/config.js';
import type { DecisionEnv } from '../../src/domain/decision-env.js';
import type { Facts, FileFact } from '../../src/domain/detection/facts.js';
import { factsElsewhere, otherHostOf } from '../../src/domain/hosts/hosts.js';
import { parseEvent } from '../../src/domain/ledger/event-schemas.js';
import { type Draft, NOTHING_SEEN } from '../../src/domain/ledger/events.js';
import { placeEvents } from '../../src/domain/ledger/stored-events.js';
import { Fold } from '../../src/domain/state/fold.js';
import { filesOf, type TaskFile } from '../../src/domain/tasks/task-files.js';

const NOW_MS = Date.parse('2026-01-05T12:00:00.000Z');
export const HOUR = 60;
export const DAY = 24 * HOUR;

/** The made-up clock stands still, so times are given in minutes before it. */
export const ago = (minutes: number) => new Date(NOW_MS - minutes * 60_000).toISOString();
export const NOW = ago(0);

/** Events of a first attempt that began an hour ago. */
export const event = (type: string, task_id: string, fields = {}) =>
  ({ type, at: ago(HOUR), task_id, attempt: 1, ...fields }) as Draft;
export const dispatched = (id: string, fields = {}) => event('dispatch', id, fields);
export const closed = (id: string, status: string, fields = {}) => event('close', id, { status, ...fields });
export const reopened = (id: string, fields = {}) => event('reopen', id, { awaits_worker: true, ...fields });
export const judgedAs = (id: string, verdict: string, fields = {}) =>
  event('verdict', id, { verdict, basis: 'claimed', reasons: [], cautions: [], artifacts: [], ...fields });
export const observed = (id: string, seen = {}) =>
  event('observe', id, { seen: { ...NOTHING_SEEN, ...seen } });

/** What there is outside the ledger. */
export interface World {
  /** By path; the markers are in the top folder. A plain text is a file that was written a minute ago. */
  files?: Record<string, string | { text?: string; at: string }>;
  /** Laid over the facts of every task of this host. */
  facts?: Partial<Facts>;
  /** Laid over the environment. */
  env?: Partial<DecisionEnv>;
  /** As in watcher.config.json. */
  config?: object;
}

export function madeUpEnv({ files = {}, facts, env: overrides, config = {} }: World = {}): DecisionEnv {
  const parsed = parseConfig(JSON.stringify(config), 'the config');
  const env: DecisionEnv = {
    policy: policyOf(parsed),
    stallAfterMs: parsed.config.stall_after,
    eventsDir: '.',
    host: { name: () => 'here', is: (host) => host === 'here', signsTasks: false },
    now: () => NOW,
    localTime: (epochMs) => new Date(epochMs).toUTCString(),
    arrivalIn: () => undefined,
    branchOf: () => undefined,
    tipsOf: () => undefined,
    factsOf: (task) => {
      if (otherHostOf(task, env.host)) return factsElsewhere(task, env.eventsDir, NOW_MS);
      const found = filesOf(task, env.eventsDir).map((file) => fileFact(file, files[file.path]));
      return { files: found, process: 'unknown', nowMs: NOW_MS, branch: env.branchOf(task), ...facts };
    },
    ...overrides,
  };
  return env;
}

function fileFact(file: TaskFile, content: World['files'][string] | undefined): FileFact {
  if (content === undefined) return { ...file, state: 'absent' };
  const { text = '', at } = typeof content === 'string' ? { text: content, at: ago(1) } : content;
  return { ...file, state: 'present', text, size: text.length, mtimeMs: Date.parse(at), bornMs: 0 };
}

/**
 * `given(events, world).when(decider, command)` is what the decider decides. As in a real ledger, the events that
 * are given and those that are decided must fit the schema.
 */
export function given(events: readonly Draft[] = [], world: World = {}) {
  const state = new Fold(new Map());
  for (const placed of placeValid(events)) state.apply(placed);
  const env = madeUpEnv(world);
  const when = <Command>(
    decide: (state: Fold, command: Command, env: DecisionEnv) => Draft[],
    command: Command,
  ) => {
    const drafts = decide(state, command, env);
    placeValid(drafts);
    return drafts;
  };
  return { state, env, when };
}

function placeValid(drafts: readonly Draft[]) {
  const events = placeEvents(drafts, 0, () => 'id');
  for (const { error } of events.map((each) => parseEvent(each))) if (error) throw error;
  return events;
}

/** For `toThrow`. */
export const refusal = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });
