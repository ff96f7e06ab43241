import { isSameHost } from '../input/names.js';
import type { Draft, EventOf, Observation, TaskEvent } from '../ledger/events.js';
import { addUsage } from '../run/usage.js';
import { seriesFrom, storedTitleKey, titleBehindSeries } from './series.js';
import type { Assignment, Task } from './task.js';

/** An `ask` looks for its answer each second, and nobody answers this many others in between. */
const ANSWERS_KEPT = 20;

/**
 * Applies one event to a task. It accepts any event in any state, because the one before may be lost to damage: a
 * higher attempt number starts that attempt, and a lower one is ignored. `parent` is the task that a dispatch names.
 */
export function evolve(before: Task | undefined, event: Draft<TaskEvent>, parent?: Task): Task {
  if (before && event.attempt < before.attempt) return before;
  const task = withBranchFacts(
    before?.attempt === event.attempt ? before : startAttempt(before, event),
    event,
  );
  switch (event.type) {
    case 'dispatch':
      return assign(givesNewWorker(task, event) ? handOver(task, event.at) : task, event, parent);
    case 'reopen':
      return { ...task, leftovers: event.leftovers ?? [], awaitsWorker: event.awaits_worker };
    case 'launch':
      return { ...task, process: event.process, logPath: event.log };
    case 'observe': {
      const endedAt = task.endedAt ?? (event.seen.crash ? event.at : undefined);
      const { worker } = event;
      const settled = withoutEarlierWorker(task, event);
      const known = worker ? { ...settled, worker, usage: addUsage(task.usage, worker.usage) } : settled;
      return task.closure
        ? known
        : {
            ...withQuestion(known, event),
            seen: event.seen,
            bulletin: event.bulletin,
            endedAt,
            waiting: event.waiting ?? task.waiting,
          };
    }
    case 'receipt': {
      const { command, exit_code: exitCode, ok_exit: okExits = [] } = event;
      const others = task.receipts.filter((earlier) => earlier.command !== command);
      return { ...task, receipts: [...others, { command, exitCode, okExits }], receiptAt: event.at };
    }
    case 'verdict':
      return {
        ...task,
        endedAt: endedAt(task, event.at),
        rejections: rejectionsAfter(task, event),
        verdict: {
          verdict: event.verdict,
          basis: event.basis,
          reasons: event.reasons,
          cautions: event.cautions,
          at: event.at,
          isOfMending: Boolean(task.verdict?.sentBack || task.verdict?.isOfMending),
          tip: task.work?.tip,
          markerAt: event.marker_at,
          agent: task.assignment.agent,
          sentBack: false,
        },
      };
    case 'close': {
      const { status, at, kind, source, diagnosis, note = task.closure?.note, seen = task.seen } = event;
      const verified = event.verified ?? task.closure?.verified ?? false;
      const firstAt = task.closure?.firstAt ?? task.closure?.at;
      const closure = { status, at, firstAt, kind, cause: event.cause, note, verified, source, diagnosis };
      return { ...task, seen, endedAt: endedAt(task, at), closure };
    }
  }
}

function givesNewWorker({ unstarted, waiting }: Task, event: Draft<EventOf<'dispatch'>>): boolean {
  return Boolean(event.sent_back || unstarted || (waiting && (event.supervisor ?? event.process)));
}

function rejectionsAfter(task: Task, { verdict, reasons }: Draft<EventOf<'verdict'>>): Task['rejections'] {
  if (verdict !== 'rejected' && verdict !== 'failed') return task.rejections;
  // Judging the same delivery again finds the same faults, and they count once.
  const counted = task.verdict?.sentBack === false ? task.verdict.reasons : [];
  const codes = reasons.map(({ code }) => code).filter((code) => !counted.some((old) => old.code === code));
  return [...(task.rejections ?? []), ...new Set(codes)];
}

function withQuestion(task: Task, { asked, answer, at }: Draft<EventOf<'observe'>>): Task {
  if (asked) return { ...task, question: { ...asked, at } };
  if (answer === undefined || !task.question) return task;
  const answers = [...(task.answers ?? []), { question: task.question.text, text: answer, at }];
  return { ...task, question: undefined, answers: answers.slice(-ANSWERS_KEPT) };
}

function withoutEarlierWorker(task: Task, { left_by_earlier_worker: left }: Draft<EventOf<'observe'>>): Task {
  return left ? { ...task, earlierWorker: undefined, leftovers: [...task.leftovers, ...left] } : task;
}

function withBranchFacts(task: Task, event: Draft<TaskEvent>): Task {
  if (event.type === 'dispatch' || event.type === 'reopen') {
    const isOtherWork = event.type === 'dispatch' && namesOtherBranch(task, event);
    if (!event.base_tips && !isOtherWork) return task;
    return { ...task, work: undefined, assignment: { ...task.assignment, baseTips: event.base_tips } };
  }
  const work = 'work' in event ? event.work : undefined;
  const isSettled = 'branch_settled' in event && event.branch_settled;
  return work || isSettled
    ? { ...task, work: work ?? task.work, branchSettled: isSettled || task.branchSettled }
    : task;
}

function namesOtherBranch({ assignment: old }: Task, event: Draft<EventOf<'dispatch'>>): boolean {
  return (
    old.branch !== undefined &&
    (['branch', 'base', 'repo'] as const).some((key) => (event[key] ?? old[key]) !== old[key])
  );
}

/** A report that was sent back has a new worker, whose ending is a new one. */
function endedAt(task: Task, at: string): string {
  return task.verdict?.sentBack && !task.closure ? at : (task.endedAt ?? at);
}

function startAttempt(before: Task | undefined, event: Draft<TaskEvent>): Task {
  const assignment = before?.assignment ?? { expect: [] };
  return {
    id: event.task_id,
    assignment,
    series: before?.series ?? event.task_id,
    attempt: event.attempt,
    dispatchedAt: event.at,
    dueAtMs: dueAt(event.at, assignment.deadlineMs),
    startSeq: 'seq' in event ? Number(event.seq) : Number.POSITIVE_INFINITY,

    workingSince: event.at,
    branchTip: 'branch_tip' in event ? event.branch_tip : undefined,
    earlierWorker: 'earlier_worker' in event ? event.earlier_worker : undefined,
    work: before?.work,
    leftovers: [],
    receipts: [],
    // With every field in place from the start, the copies that `evolve` makes are ten times as fast.
    unstarted: undefined,
    awaitsWorker: undefined,
    waiting: undefined,
    branchSettled: undefined,
    ranIn: undefined,
    receiptAt: undefined,
    worker: undefined,
    usage: undefined,
    verdict: undefined,
    rejections: undefined,
    process: undefined,
    supervisor: undefined,
    runVerifies: undefined,
    logPath: undefined,
    session: undefined,
    workerSession: undefined,
    question: undefined,
    answers: undefined,
    seen: undefined,
    endedAt: undefined,
    closure: undefined,
  };
}

/** The attempt goes on with its artifacts and receipts, but with a new worker and a new clock. */
function handOver(task: Task, at: string): Task {
  return {
    ...task,
    workingSince: at,
    waiting: undefined,
    dueAtMs: dueAt(at, task.assignment.deadlineMs),
    process: undefined,
    supervisor: undefined,
    runVerifies: undefined,
    seen: undefined,
    bulletin: undefined,
    worker: undefined,
    workerSession: undefined,
    question: undefined,
    answers: undefined,
    verdict: task.verdict && { ...task.verdict, sentBack: true },
  };
}

function assign(task: Task, event: Draft<EventOf<'dispatch'>>, parent: Task | undefined): Task {
  const old = task.assignment;
  const expect = event.expect ?? old.expect;
  const sameFiles = expect.length === old.expect.length && expect.every((path) => old.expect.includes(path));
  // A process id or a worktree means nothing on another machine.
  const staying = old.host === undefined || isSameHost(old.host, event.host ?? old.host) ? task : undefined;
  const assignment: Assignment = {
    agent: event.agent ?? old.agent,
    team: event.team ?? old.team,
    owner: event.owner ?? old.owner,
    branch: event.branch ?? old.branch,
    base: event.base ?? old.base,
    baseTips: old.baseTips,
    repo: event.repo ?? staying?.assignment.repo,
    protect: event.protect ?? old.protect,
    only: event.only ?? old.only,
    origin: event.base === undefined ? old.origin : { host: event.check_host, seal: event.check_seal },
    title: event.title ?? old.title,
    titleKey: storedTitleKey(event) ?? old.titleKey,
    series: event.series ?? old.series,
    parent: event.parent ?? old.parent,
    parentSeries: event.parent === undefined ? old.parentSeries : parent?.series,
    parentTitle: event.parent === undefined ? old.parentTitle : parent && titleBehindSeries(parent),
    diagnosis: event.diagnosis ?? old.diagnosis,
    expect,
    deadlineMs: event.deadline_ms ?? old.deadlineMs,
    host: event.host ?? old.host,
    runId: event.run_id ?? old.runId,
    dir: event.dir ?? old.dir,
    worktree: event.worktree ?? staying?.assignment.worktree,
    check:
      event.check === undefined
        ? old.check
        : { command: event.check, host: event.check_host, seal: event.check_seal },
  };
  // A new title must not carry a verdict off to another series.
  const hasClue = (event.series ?? event.parent ?? (task.verdict ? undefined : event.title)) !== undefined;
  return {
    ...task,
    assignment,
    series: hasClue ? (seriesFrom(assignment) ?? task.id) : task.series,
    unstarted: event.diagnosis && true,
    waiting: event.waiting ?? task.waiting,
    awaitsWorker: undefined,
    dueAtMs: dueAt(event.at, event.deadline_ms) ?? task.dueAtMs,
    process: event.process ?? staying?.process,
    supervisor: event.supervisor ?? staying?.supervisor,
    runVerifies: event.supervisor ? event.verify : staying?.runVerifies,
    ranIn: event.supervisor ? event.ran_in : staying?.ranIn,
    session: event.session ?? task.session,
    workerSession:
      event.worker_session ?? ((event.supervisor ?? event.process) ? undefined : task.workerSession),
    leftovers: event.leftovers ? [...task.leftovers, ...event.leftovers] : task.leftovers,
    seen: sameFiles || task.closure || !task.seen ? task.seen : withoutArtifacts(task.seen),
  };
}

/** Having seen other artifacts says nothing about the ones now expected. */
function withoutArtifacts(seen: Observation): Observation {
  return { ...seen, signals: seen.signals.filter((signal) => signal !== 'artifacts') };
}

function dueAt(from: string, deadlineMs: number | undefined): number | undefined {
  return deadlineMs === undefined ? undefined : Date.parse(from) + deadlineMs;
}
