import type { AdmitReport, Hold, RecordReport, StatusReport, TaskStatus } from '../index.js';
import { shorten } from '../views/text.js';
import { remedyFor } from '../views/wording.js';

// The library's reports under the same keys, without what an agent has no use for.

const TITLE_CHARS = 120;
const REASONS = 3;
const LAST_EVENTS = 10;
const TASK_KEYS: readonly (keyof TaskStatus)[] = [
  'task_id',
  'attempt',
  'agent',
  'host',
  'remote',
  'title',
  'changes',
  'dispatched_at',
  'group',
  'status_detected',
  'crash',
  'question',
  'summary',
  'failure',
  'cause',
  'retry_at',
  'verdict',
  'verdict_basis',
  'verdict_reasons',
  'verdict_cautions',
  'verdict_outdated',
  'failing_tests',
  'close_status',
  'verified',
  'rests_on',
  'landing',
  'read_path',
  'pr_url',
  'next_command',
  'warnings',
];
const EVENT_KEYS = [
  'type',
  'at',
  'attempt',
  'agent',
  'status',
  'kind',
  'cause',
  'verdict',
  'note',
  'command',
  'exit_code',
];

export function briefStatus(report: StatusReport): object {
  const { tasks, counts, unmerged, merge_unknown, holds, history, warnings } = report;
  const shared = { holds: holds.map(briefHold), warnings };
  if (history) {
    const latest = history.slice(-LAST_EVENTS).map((event) => only(EVENT_KEYS, event));
    return {
      tasks: tasks.map(withoutBlanks),
      history: latest,
      history_omitted: history.length - latest.length,
      ...shared,
    };
  }
  return {
    counts: { open: counts.open, ...withoutBlanks(counts) },
    tasks: tasks.map(briefTask),
    tasks_omitted: counts.open + counts.closed - tasks.length,
    ...withoutBlanks({ unmerged: unmerged.map(briefTask), merge_unknown: merge_unknown.map(briefTask) }),
    ...shared,
  };
}

export function briefWrite({ events, tasks, probe, warnings }: RecordReport): object {
  return {
    written: events.length > 0,
    probe,
    tasks: tasks.map((task) => ({
      ...briefTask(task),
      ...withoutBlanks({
        expected_result_paths: task.open && task.expected_result_paths,
        stale_paths: task.open && task.stale_paths,
      }),
    })),
    warnings,
  };
}

export function briefAdmission<Answer extends Pick<AdmitReport, 'blocks'>>(answer: Answer): object {
  return { ...answer, blocks: answer.blocks.map(briefHold) };
}

export function briefTask(task: TaskStatus): object {
  const title = task.title && shorten(task.title, TITLE_CHARS);
  return withoutBlanks({
    ...only(TASK_KEYS, { ...task, title, verdict_reasons: task.verdict_reasons.slice(0, REASONS) }),
    verdict_reasons_omitted: Math.max(task.verdict_reasons.length - REASONS, 0),
    remedy: remedyFor(task),
  });
}

/** The message names the tasks that tripped it, its probe and its diagnosis. */
function briefHold({ rule, agent, series, retry_at, message }: Hold): object {
  return withoutBlanks({ rule, agent, series, retry_at, message });
}

function only(keys: readonly string[], fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)));
}

/** Drops the fields that are null, false, zero or empty. */
function withoutBlanks(fields: object): object {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );
}
