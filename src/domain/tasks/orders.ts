import { isSameHost } from '../input/names.js';
import type { Draft, EventOf, Observation } from '../ledger/events.js';
import { seriesFrom, titleBehindSeries } from './series.js';
import type { Assignment, Task } from './task.js';

type Orders = Omit<Draft<EventOf<'dispatch'>>, 'type'> & Pick<Assignment, 'diagnosis'>;

/** The task with what a dispatcher has said of it. What was left out keeps its value. */
export function withOrders(task: Task, orders: Orders, parent?: Task): Task {
  const { attempt, worker, assignment: old } = task;
  // A process id or a folder means nothing on another machine.
  const staying = old.host === undefined || isSameHost(old.host, orders.host ?? old.host) ? task : undefined;
  const isOtherWork =
    old.branch !== undefined &&
    (['branch', 'base', 'repo'] as const).some((key) => (orders[key] ?? old[key]) !== old[key]);
  const origin = { host: orders.check_host, seal: orders.check_seal };
  const assignment: Assignment = {
    agent: orders.agent ?? old.agent,
    team: orders.team ?? old.team,
    owner: orders.owner ?? old.owner,
    branch: orders.branch ?? old.branch,
    base: orders.base ?? old.base,
    baseTips: orders.base_tips ?? (isOtherWork ? undefined : old.baseTips),
    firstTip: orders.base_tips ? orders.branch_tip : old.firstTip,
    repo: orders.repo ?? staying?.assignment.repo,
    protect: orders.protect ?? old.protect,
    only: orders.only ?? old.only,
    origin: orders.base === undefined ? old.origin : origin,
    title: orders.title ?? old.title,
    titleKey: orders.title_key ?? old.titleKey,
    series: orders.series ?? old.series,
    parent: orders.parent ?? old.parent,
    parentSeries: orders.parent === undefined ? old.parentSeries : parent?.series,
    parentTitle: orders.parent === undefined ? old.parentTitle : parent && titleBehindSeries(parent),
    diagnosis: orders.diagnosis ?? old.diagnosis,
    expect: orders.expect ?? old.expect,
    deadlineMs: orders.deadline_ms ?? old.deadlineMs,
    host: orders.host ?? old.host,
    runId: orders.run_id ?? old.runId,
    dir: orders.dir ?? old.dir,
    worktree: orders.worktree ?? staying?.assignment.worktree,
    check: orders.check === undefined ? old.check : { command: orders.check, ...origin },
  };
  // A new title must not carry a verdict off to another series.
  const hasClue = (orders.series ?? orders.parent ?? (task.review ? undefined : orders.title)) !== undefined;
  return {
    ...task,
    series: hasClue ? (seriesFrom(assignment) ?? task.id) : task.series,
    assignment,
    work: isOtherWork ? undefined : task.work,
    attempt: {
      ...attempt,
      ranIn: orders.supervisor ? orders.ran_in : staying?.attempt.ranIn,
      session: orders.session ?? attempt.session,
      leftovers: orders.leftovers ? [...attempt.leftovers, ...orders.leftovers] : attempt.leftovers,
    },
    worker: {
      ...worker,
      vacancy: undefined,
      isDeclined: undefined,
      dueAtMs: dueAt(orders.at, orders.deadline_ms) ?? worker.dueAtMs,
      process: orders.process ?? staying?.worker.process,
      supervisor: orders.supervisor ?? staying?.worker.supervisor,
      verifies: orders.supervisor ? orders.verify : staying?.worker.verifies,
      session: (orders.supervisor ?? orders.process) ? undefined : worker.session,
      seen: stillSeen(task, assignment.expect),
    },
  };
}

export function dueAt(from: string, deadlineMs: number | undefined): number | undefined {
  return deadlineMs === undefined ? undefined : Date.parse(from) + deadlineMs;
}

/** Having seen other artifacts says nothing about the ones now expected. */
function stillSeen(
  { assignment, worker: { seen }, closure }: Task,
  expect: readonly string[],
): Observation | undefined {
  const old = assignment.expect;
  const areSame = expect.length === old.length && expect.every((path) => old.includes(path));
  if (areSame || closure || !seen) return seen;
  return { ...seen, signals: seen.signals.filter((signal) => signal !== 'artifacts') };
}
