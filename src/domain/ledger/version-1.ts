import * as z from 'zod/mini';
import { bulkParser } from '../input/schema-tools.js';
import { keyByFirstRule } from '../titles/first-title-rule.js';
import { type eventSchema, EVENT_SCHEMAS as TODAY } from './event-schemas.js';
import * as value from './event-values.js';
import { BASES, FORMAT_VERSION } from './vocabulary.js';

// Version 1 had nine event types, and put further facts in optional fields of those. Its lines are never rewritten, so
// they are read through this file for ever. Before you take a field from today's events, copy it here.

type Today = z.infer<typeof eventSchema>;
export type Version1 = z.infer<typeof version1Schema>;
type Line<Type extends Version1['type']> = Extract<Version1, { type: Type }>;
type Head = { v: typeof FORMAT_VERSION } & Pick<
  Line<'close'>,
  'seq' | 'at' | 'event_id' | 'task_id' | 'attempt'
>;

const v = z.literal(1);
const flag = z.optional(z.literal(true));
const ofBranch = { work: z.optional(value.work), branch_settled: flag };
const { text, asker, in_terminal, transcript } = TODAY.ask.shape;

export const version1Schema = z.discriminatedUnion('type', [
  z.extend(TODAY.dispatch, {
    v,
    worker_session: value.text,
    sent_back: flag,
    waiting: z.optional(value.waiting),
    retry: z.optional(z.object({ note: value.text })),
    diagnosis: z.optional(TODAY.diagnose.shape.diagnosis),
  }),
  z.extend(TODAY.reopen, { v, awaits_worker: flag }),
  z.extend(TODAY.launch, { v }),
  z.extend(TODAY.observe, {
    v,
    worker: z.optional(value.workerRun),
    asked: z.optional(z.object({ text, asker, in_terminal, transcript })),
    answer: value.text,
    waiting: z.optional(value.waiting),
    left_by_earlier_worker: z.optional(z.array(value.leftover)),
    ...ofBranch,
  }),
  z.extend(TODAY.receipt, { v }),
  z.extend(TODAY.verdict, { v, basis: value.text, cautions: z.optional(value.remarks), work: ofBranch.work }),
  z.extend(TODAY.close, { v, ...ofBranch }),
  z.extend(TODAY.reset, { v }),
  z.extend(TODAY.repair, { v }),
]);

export const parseVersion1 = bulkParser(version1Schema);

/** The facts of one line, as today's events. They share its `seq` and its id. */
export function fromVersion1(line: Version1): Today[] {
  if (line.type === 'reset' || line.type === 'repair') return [{ ...line, v: FORMAT_VERSION }];
  const { seq, at, event_id, task_id, attempt } = line;
  const head: Head = { v: FORMAT_VERSION, seq, at, event_id, task_id, attempt };
  return factsIn(line, head).filter((event) => typeof event === 'object');
}

/** Most of a line's optional fields are absent, and leave a gap here. */
type Facts = (Today | '' | false | undefined)[];

function factsIn(line: Exclude<Version1, Line<'reset' | 'repair'>>, head: Head): Facts {
  switch (line.type) {
    case 'dispatch':
      return ofDispatch(line, head);
    case 'observe':
      return ofObserve(line, head);
    case 'reopen':
      return [{ ...line, ...head, awaits_worker: line.awaits_worker === true }];
    case 'launch':
    case 'receipt':
      return [{ ...line, ...head }];
    case 'verdict': {
      const { work, cautions = [], ...verdict } = line;
      const basis = BASES.find((each) => each === line.basis) ?? null;
      return [work && { ...head, type: 'commits', work }, { ...verdict, ...head, basis, cautions }];
    }
    case 'close': {
      const { work, branch_settled, ...close } = line;
      return [
        { ...close, ...head },
        work && { ...head, type: 'commits', work },
        branch_settled && { ...head, type: 'settle' },
      ];
    }
  }
}

/** A line did not say whether it amended its attempt or admitted a waiter. A `dispatch` of the current attempt does both. */
function ofDispatch(line: Line<'dispatch'>, head: Head): Facts {
  const { worker_session, sent_back, waiting, retry, diagnosis, ...given } = line;
  const { agent, title } = given;
  // The first release stored no keys.
  const title_key = title === undefined ? undefined : (given.title_key ?? keyByFirstRule(title));
  if (diagnosis)
    return [{ ...head, type: 'diagnose', agent, title: title ?? '', title_key: title_key ?? '', diagnosis }];
  const retried = sent_back ? head.attempt : Math.max(head.attempt - 1, 1);
  return [
    retry && { ...head, type: 'retry', attempt: retried, note: retry.note },
    { ...given, ...head, type: sent_back ? 'send_back' : 'dispatch', title_key },
    worker_session && { ...head, type: 'join', worker_session },
    waiting && { ...head, type: 'queue', ...waiting },
  ];
}

function ofObserve(line: Line<'observe'>, head: Head): Facts {
  const { seen, bulletin, work, worker, asked, answer, waiting, left_by_earlier_worker: leftovers } = line;
  // Beside these facts, `seen` only repeated the last observation.
  const isRepeat = Boolean(worker ?? waiting ?? leftovers ?? line.branch_settled);
  return [
    worker && { ...head, type: 'finish', worker },
    work && { ...head, type: 'commits', work },
    line.branch_settled && { ...head, type: 'settle' },
    waiting && { ...head, type: 'queue', ...waiting },
    leftovers && { ...head, type: 'late_end', leftovers },
    asked && { ...head, type: 'ask', ...asked },
    answer && { ...head, type: 'answer', text: answer },
    answer === '' && { ...head, type: 'withdraw' },
    !isRepeat && { ...head, type: 'observe', seen, bulletin },
  ];
}
