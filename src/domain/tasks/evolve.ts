import { type Draft, type EventOf, NOTHING_SEEN, type TaskEvent } from '../ledger/events.js';
import { isAdverse } from '../ledger/vocabulary.js';
import { dueAt, withOrders } from './orders.js';
import type { Attempt, Review, Task, Worker } from './task.js';
import { addUsage } from './usage.js';

/** An `ask` looks for its answer each second, and nobody answers this many others in between. */
const ANSWERS_KEPT = 20;

/**
 * Applies one event to a task. It accepts any event in any state, because the one before may be lost to damage: a
 * higher attempt number starts that attempt, and a lower one is ignored. `parent` is the task that a dispatch names.
 */
export function evolve(before: Task | undefined, event: Draft<TaskEvent>, parent?: Task): Task {
  if (before && event.attempt < before.attempt.number) return before;
  const task = before?.attempt.number === event.attempt ? before : nextAttempt(before, event);
  const { attempt, worker } = task;
  const { at } = event;
  switch (event.type) {
    case 'dispatch':
    case 'amend': {
      const getsWorker =
        worker.vacancy === 'to_do' || (worker.waiting && (event.supervisor ?? event.process));
      return withOrders(getsWorker ? handOver(task, at) : task, event, parent);
    }
    case 'send_back':
    case 'admit':
      return withOrders(handOver(task, at), event, parent);
    case 'diagnose':
      return withWorker(withOrders(task, { ...event, series: task.id }), { vacancy: 'to_do' });
    case 'reopen': {
      const reopened = withAttempt(task, { leftovers: event.leftovers ?? [] });
      return withWorker(reopened, { vacancy: event.awaits_worker ? 'reopened' : undefined });
    }
    case 'retry':
      return withWorker(task, { isDeclined: true });
    case 'queue': {
      const { reason, until, not_before, turn = attempt.turn } = event;
      // A waiter that had lost its `run` has not ended after all.
      const inLine = withAttempt(task, { turn, endedAt: task.review && attempt.endedAt });
      return whileOpen(inLine, { waiting: { reason, until, not_before } });
    }
    case 'check_out':
      return checkedOut(task, event);

    case 'setup':
      return withWorker(task, { setupUntilMs: dueAt(at, event.timeout_ms) });
    case 'prepared':
      return withWorker(task, { ...clockFrom(task, at), setupUntilMs: undefined });
    case 'launch':
      return withWorker(withAttempt(task, { logPath: event.log }), { process: event.process });
    case 'session':
      return withWorker(task, { clientSession: event.id });
    case 'join': {
      const joined = worker.vacancy === 'to_do' ? handOver(task, at) : task;
      return withWorker(joined, { vacancy: undefined, session: event.worker_session });
    }
    case 'prompt': {
      const { process, supervisor, verifies, session } = worker;
      const next = withAttempt(handOver(task, at), { leftovers: [...attempt.leftovers, ...event.leftovers] });
      return withWorker(next, { process, supervisor, verifies, session });
    }
    case 'observe': {
      const hasCrashed = event.seen.crash && !task.closure;
      const known = hasCrashed ? withAttempt(task, { endedAt: attempt.endedAt ?? at }) : task;
      return whileOpen(known, { seen: event.seen, bulletin: event.bulletin });
    }
    case 'commits':
      return { ...task, work: event.work };
    case 'receipt': {
      const { command, exit_code: exitCode, ok_exit: okExits = [] } = event;
      const others = attempt.receipts.filter((earlier) => earlier.command !== command);
      return withAttempt(task, { receipts: [...others, { command, exitCode, okExits }], receiptAt: at });
    }
    case 'ask': {
      const { text, asker, in_terminal, transcript } = event;
      return whileOpen(task, { question: { text, asker, in_terminal, transcript, at } });
    }
    case 'answer':
    case 'withdraw':
      return whileOpen(task, settledQuestion(worker, event));
    case 'finish': {
      const usage = addUsage(attempt.usage, event.worker.usage);
      return withWorker(withAttempt(task, { usage }), { output: event.worker });
    }
    case 'hit_limit':
      return whileOpen(task, {
        seen: { ...NOTHING_SEEN, status_detected: 'failure', marker_at: at, failure: event.failure },
      });
    case 'late_end':
      return withAttempt(task, {
        earlierWorker: undefined,
        leftovers: [...attempt.leftovers, ...event.leftovers],
      });

    case 'submit':
      return withWorker(task, { check: event.waits ? 'waits' : 'runs' });
    case 'verdict': {
      // A closed task is judged again when its branch has changed.
      const closure = task.closure && { ...task.closure, verified: event.verdict === 'done' };
      return { ...ended(task, at), review: reviewOf(task, event), closure, landing: undefined };
    }
    case 'approve':
      return { ...task, review: task.review && { ...task.review, isApproved: true, tip: event.tip } };
    case 'close':
      return closed(task, event);
    case 'land':
    case 'leave':
      return { ...task, landing: event };
    case 'restack':
      return { ...task, assignment: { ...task.assignment, base: event.base } };
    case 'settle':
      return withAttempt(task, { branchSettled: true });
  }
}

/** The task as if the ledger had this observation of it. */
export function seenAs(task: Task, seen: Worker['seen']): Task {
  return withWorker(task, { seen });
}

function withAttempt(task: Task, changes: Partial<Attempt>): Task {
  return { ...task, attempt: { ...task.attempt, ...changes } };
}

function withWorker(task: Task, changes: Partial<Worker>): Task {
  return { ...task, worker: { ...task.worker, ...changes } };
}

/** A closed task keeps what was seen at its close. */
function whileOpen(task: Task, changes: Partial<Worker>): Task {
  return task.closure ? task : withWorker(task, changes);
}

function nextAttempt(before: Task | undefined, event: Draft<TaskEvent>): Task {
  const start = event.type === 'dispatch' || event.type === 'reopen' ? event : undefined;
  const assignment = before?.assignment ?? { expect: [] };
  return {
    id: event.task_id,
    series: before?.series ?? event.task_id,
    // With new tips of the base, the branch's work is counted afresh.
    assignment: start?.base_tips ? { ...assignment, baseTips: start.base_tips } : assignment,
    work: start?.base_tips ? undefined : before?.work,
    attempt: {
      number: event.attempt,
      dispatchedAt: event.at,
      startSeq: 'seq' in event ? Number(event.seq) : Number.POSITIVE_INFINITY,
      branchTip: start?.branch_tip,
      earlierWorker: start?.earlier_worker,
      leftovers: [],
      receipts: [],
    },
    worker: { since: event.at, dueAtMs: dueAt(event.at, assignment.deadlineMs) },
  };
}

/** The attempt goes on with its artifacts and receipts, but with a new worker and a new clock. */
function handOver(task: Task, at: string): Task {
  return { ...task, worker: clockFrom(task, at), review: task.review && { ...task.review, sentBack: true } };
}

function clockFrom({ assignment }: Task, at: string): Worker {
  return { since: at, dueAtMs: dueAt(at, assignment.deadlineMs) };
}

function checkedOut(
  task: Task,
  { branch_tip, base_tips, leftovers = [] }: Draft<EventOf<'check_out'>>,
): Task {
  const afresh = base_tips
    ? { ...task, assignment: { ...task.assignment, baseTips: base_tips }, work: undefined }
    : task;
  return withAttempt(afresh, { branchTip: branch_tip, leftovers: [...task.attempt.leftovers, ...leftovers] });
}

function settledQuestion(
  { question, answers = [] }: Worker,
  event: Draft<EventOf<'answer' | 'withdraw'>>,
): Partial<Worker> {
  if (!question) return {};
  const { at } = event;
  const given = event.type === 'answer' ? [{ question: question.text, text: event.text, at }] : [];
  return { question: undefined, answeredAt: at, answers: [...answers, ...given].slice(-ANSWERS_KEPT) };
}

function reviewOf(
  { review: earlier, work, assignment, closure }: Task,
  event: Draft<EventOf<'verdict'>>,
): Review {
  const { verdict, basis, reasons, cautions, trial, at } = event;
  // Judging the same delivery again finds the same faults, and they count once.
  const counted = earlier?.sentBack === false ? earlier.reasons : [];
  const codes = reasons.map(({ code }) => code).filter((code) => !counted.some((old) => old.code === code));
  return {
    verdict,
    basis,
    reasons,
    cautions,
    trial,
    at,
    tip: work?.tip,
    markerAt: event.marker_at,
    agent: assignment.agent,
    isOfMending: Boolean(earlier?.sentBack || earlier?.isOfMending),
    isAfterClose: closure !== undefined,
    sentBack: false,
    rejections: [...(earlier?.rejections ?? []), ...new Set(isAdverse(verdict) ? codes : [])],
  };
}

function closed(task: Task, event: Draft<EventOf<'close'>>): Task {
  const earlier = task.closure;
  const { status, at, kind, cause, source, diagnosis, note = earlier?.note, seen = task.worker.seen } = event;
  const verified = event.verified ?? earlier?.verified ?? false;
  const firstAt = earlier?.firstAt ?? earlier?.at;
  const closure = { status, at, firstAt, kind, cause, note, verified, source, diagnosis };
  return { ...seenAs(ended(task, at), seen), closure };
}

/** Work that was sent back has a new worker, whose ending is a new one. */
function ended(task: Task, at: string): Task {
  const isNew = task.review?.sentBack && !task.closure;
  return withAttempt(task, { endedAt: isNew ? at : (task.attempt.endedAt ?? at) });
}

/** The task as it would be after these events of its own. */
export function evolveBy(task: Task, events: readonly Draft<TaskEvent>[]): Task {
  return events.reduce((before, event) => evolve(before, event), task);
}
