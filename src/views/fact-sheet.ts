import { LIMITS } from '../domain/limits.js';
import { whatIsAwaited } from './holds.js';
import { pathToRead, type TaskStatus } from './task-status.js';
import { basisText } from './text.js';
import { changesInWords, failureOf, usageInWords } from './wording.js';

/** A piece of a fact. Each surface has its own way to show a time, a path or another task. */
export type Piece = string | { time: string; hasAge: boolean } | { path: string } | { task: string };

type Line = readonly (Piece | null | false)[];

/** A task's details as labelled lines, in display order. A label with no value has no lines. */
export function factSheet(task: TaskStatus): [label: string, lines: Piece[][]][] {
  const time = (at: string | null, hasAge = true): Piece | null => at && { time: at, hasAge };
  const path = (given: string | null): Line => [given && { path: given }];
  const list = (...pieces: Line): Line =>
    pieces.filter(Boolean).flatMap((piece, index) => (index ? [', ', piece] : [piece]));
  const { diagnosis, waiting, landing } = task;

  const facts: Record<string, Line[]> = {
    title: [[task.title]],
    question: (task.question?.split('\n') ?? []).map((line) => [line]),
    agent: [[task.agent]],
    team: [[task.team]],
    branch: [[changesInWords(task, LIMITS.nameChars) ?? task.branch]],
    base: [[task.base ?? task.changes?.base ?? null]],
    repository: [[(task.branch !== null || task.repo !== task.work_dir) && task.repo]],
    series: [[task.series]],
    parent: [[task.parent && { task: task.parent }]],
    diagnoses: diagnosis
      ? [
          [`the series ${diagnosis.series}, last found empty by `, { task: diagnosis.last_task_id }],
          ...diagnosis.scope.map((place) => ['scope: ', ...list({ path: place }, diagnosis.pattern)]),
          ['newest item: ', time(diagnosis.newest_item_at) ?? 'none known'],
        ]
      : [],
    attempt: [[String(task.attempt)]],
    dispatched: [[time(task.dispatched_at)]],
    active: [[time(task.last_activity_at)]],
    deadline: [[time(task.deadline_at, false)]],
    host: [[task.host]],
    process: [[task.pid !== null && String(task.pid)]],
    owner: [[task.owner]],
    session: [[task.session]],
    'resume id': [[task.worker_session]],
    usage: [[usageInWords(task)]],
    folder: [[task.work_dir]],
    log: [path(task.log_path)],
    expects: task.expected_result_paths.map(path),
    'left over': task.stale_paths.map(path),
    detected: task.detected ? [list(task.status_detected, time(task.marker_at))] : [],
    delivered: [[task.deliverable_ok ? 'yes' : 'no']],
    crashed: [[task.crash && 'yes']],
    summary: [[task.summary]],
    failure: [[failureOf(task)]],
    cause: [[task.cause]],
    'retry at': [[!waiting && time(task.retry_at, false)]],
    waiting: waiting
      ? [[`for ${whatIsAwaited(waiting.reason)}`, waiting.until && ', until ', time(waiting.until, false)]]
      : [],
    PR: [[task.pr_url]],
    check: [[task.check], [task.check_log_path && 'its output: ', ...path(task.check_log_path)]],
    verdict: [
      [
        task.verdict,
        basisText(task.verdict, task.verdict_basis, task.rests_on),
        task.verdict_outdated && ' (outdated)',
      ],
      ...task.verdict_reasons.map(({ code, message }) => [`${code}: ${message}`]),
      ...task.verdict_cautions.map(({ code, message }) => [`caution ${code}: ${message}`]),
    ],
    read: [path(pathToRead(task))],
    closed: [
      list(
        task.close_status,
        task.close_kind,
        task.rests_on && !task.open && `on ${task.rests_on}`,
        time(task.closed_at),
      ),
    ],
    note: [[task.close_note]],
    landed: [[landing?.commit ? `in ${landing.base}, as ${landing.commit.slice(0, 12)}` : null]],
    'not landed': [[landing?.reason ? `${landing.reason}: ${landing.message}` : null]],
  };
  return Object.entries(facts).map(([label, lines]) => [
    label,
    lines.map((line) => line.flatMap((piece) => piece || [])).filter((line) => line.length > 0),
  ]);
}
