import type { Config } from '../domain/config/config.js';
import type { DecisionEnv } from '../domain/decision-env.js';
import type { Classification } from '../domain/detection/classify.js';
import type { Standing } from '../domain/detection/standing.js';
import { standingOf } from '../domain/detection/standing.js';
import { tellingFailure } from '../domain/gate/trial.js';
import { otherHostOf } from '../domain/hosts/hosts.js';
import type { Observation, Trial, Waiting, Work } from '../domain/ledger/events.js';
import type {
  Basis,
  CloseStatus,
  DetectedStatus,
  FailureKind,
  LeftReason,
  Verdict,
} from '../domain/ledger/vocabulary.js';
import { isSuccess } from '../domain/ledger/vocabulary.js';
import { causeOfEnding } from '../domain/tasks/causes.js';
import { isDetected, needsAdjudication } from '../domain/tasks/phase.js';
import { isVerdictOutdated } from '../domain/tasks/review.js';
import { seriesTitleOf } from '../domain/tasks/series.js';
import type { Review, Task } from '../domain/tasks/task.js';
import { defaultPath, MARKER_ENDINGS, type Marker } from '../domain/tasks/task-files.js';
import { checkOf, isBranchTask } from '../domain/tasks/work.js';
import { isoTime, ledgerTime } from '../domain/time.js';
import type { Group } from './groups.js';
import { groupOf, stateWord } from './groups.js';
import type { NextAction } from './next-command.js';
import { commandFor, needsItsHost } from './next-command.js';
import type { Means } from './next-step.js';
import { nextStep } from './next-step.js';
import { basisInWords } from './text.js';
import type { Topic } from './topics.js';
import { topicOf } from './topics.js';

/** A task as `status --json` prints it. Times are in UTC. Paths are absolute, unless the task is `remote`. */
export interface TaskStatus {
  task_id: string;
  attempt: number;
  open: boolean;
  agent: string | null;
  team: string | null;
  branch: string | null;
  /** What the branch is to be merged into. Null unless it is a branch task. */
  base: string | null;
  /** The main checkout of its repository. */
  repo: string | null;
  /** The task's own work on its branch. `uncommitted` counts paths, and is null unless one task was asked for. */
  changes: {
    base: string;
    commits: number;
    files: number;
    insertions: number;
    deletions: number;
    uncommitted: number | null;
    merged: boolean;
    /** It no longer merges cleanly into its base. */
    conflicts: boolean;
  } | null;
  title: string | null;
  /** As it was given. */
  series: string | null;
  /** The series that the breakers count it under: the one given, the parent's, the normalised title or the id. */
  series_key: string;
  /** A readable name for a key that was made from a title or a prompt. */
  series_title: string | null;
  parent: string | null;
  /** Set if the task is to find out why a series' source is empty. */
  diagnosis: {
    series: string;
    last_task_id: string;
    scope: string[];
    pattern: string | null;
    newest_item_at: string | null;
  } | null;
  /** When the current attempt began. */
  dispatched_at: string;
  deadline_at: string | null;
  /** Its latest output, heartbeat, commit or receipt. Of a closed task, null unless it alone was asked for. */
  last_activity_at: string | null;
  /** The machine that has its files and process. Null if it was recorded without one, as in a JSONL ledger. */
  host: string | null;
  /** The host is another machine. The state is what it has published, and paths are relative to its workspace. */
  remote: boolean;
  pid: number | null;
  /** The agent session whose subagent it is. */
  session: string | null;
  /** The agent session that dispatched it, as `CLIENT/ID`. */
  owner: string | null;
  /** The output of a worker under `run`. */
  log_path: string | null;
  work_dir: string;
  /** The paths given as `expect`; without any, the default markers that can end the task. */
  expected_result_paths: string[];
  /** Left-overs from before this attempt, which do not count. */
  stale_paths: string[];
  status_detected: DetectedStatus;
  detected: boolean;
  crash: boolean;
  deliverable_ok: boolean;
  stalled: boolean;
  needs_adjudication: boolean;
  /** When the newest file that counts was written. */
  marker_at: string | null;
  /** The file that says most about the outcome. */
  read_path: string | null;
  pr_url: string | null;
  /** What the failure envelope says. */
  failure: { kind: string | null; reason: string | null; exit_code: number | null } | null;
  /** Why the attempt ended badly, such as `timeout` or `usage_limit`. Later releases add values. */
  cause: string | null;
  /** When the provider said to come back. */
  retry_at: string | null;
  /** What the worker waits to be told. Its `group` is then `needs_answer`. */
  question: string | null;
  /** Why `when_admitted` holds its worker back: a hold's cause or rule, or `probe`; or `check_turn`. And until when, if that is known. */
  waiting: { reason: string; until: string | null } | null;
  /** One line of the result. */
  summary: string | null;
  /** What the attempt's agent clients reported under `run`. `input_tokens` includes cached ones. */
  usage: {
    cost_usd: number | null;
    input_tokens: number | null;
    output_tokens: number | null;
    model: string | null;
  } | null;
  /** The worker's own client session, by which that client can resume it. */
  worker_session: string | null;
  check: string | null;
  /** The output of the check, if it failed somewhere. */
  check_log_path: string | null;
  /** The last verdict that `adjudicate` or `run --verify` stored in this attempt. */
  verdict: Verdict | null;
  /** The strongest thing that the verdict rests on. */
  verdict_basis: Basis | null;
  verdict_reasons: { code: string; message: string }[];
  /** They refuse nothing. */
  verdict_cautions: { code: string; message: string }[];
  /** What was checked: the commits and the commands, each run with its place and result, and the changed tests. */
  verdict_trial: Trial | null;
  /** The names of those that keep it from being accepted, or from landing, as far as the runner gave any. */
  failing_tests: string[];
  /** The task was sent back, or has new markers or commits, so it is to be judged afresh. */
  verdict_outdated: boolean;
  close_status: CloseStatus | null;
  /** Whether the gate's verdict bore the close out. Null while the task is open. */
  verified: boolean | null;
  /** In plain words, what accepted work was accepted on, such as "only the worker's word". */
  rests_on: string | null;
  close_kind: FailureKind | null;
  close_note: string | null;
  closed_at: string | null;
  /** What `land` last did with it. It has the `commit` if it landed, and else the `reason` why it was left. */
  landing: {
    at: string;
    base: string;
    commit: string | null;
    reason: LeftReason | null;
    message: string | null;
    /** Those that conflict. */
    files: string[];
    /** The tasks that were merged before it. */
    after: string[];
  } | null;
  /** Where it stands, all things considered. Later releases add values. */
  standing: Standing['kind'];
  /** Its word in the table, such as `ready+crash`. */
  state: string;
  /** What to do about it, for a person. */
  advice: string;
  /** Its kind, by urgency. */
  group: Group;
  /** Its section of `status`, the briefing and the page. Later releases add values. */
  topic: Topic;
  /** What `next_command` does. Later releases add values. */
  next_action: NextAction;
  next_command: string;
  /** The flags in `next_command` that `next_action` does not imply. */
  next_flags: string[];
  warnings: string[];
}

interface Paths {
  absolute(storedPath: string): string;
  workDirOf(task: Task): string;
}

/** What the workspace, not the ledger, knows. */
interface StatusEnv {
  readonly paths: Paths;
  readonly env: Pick<DecisionEnv, 'eventsDir' | 'host'>;
  readonly gate: Pick<Config['gate'], 'required' | 'check'>;
  checkLogOf(taskId: string): string;
  readonly retryFlags: Means['retryFlags'];
  resumeFlags(): string[] | undefined;
  readonly program: string;
}

const ENDING_MARKERS: readonly Marker[] = ['done', 'failure', 'result', 'pr'];

/** Where another host keeps its workspace is not known here. */
const AS_RECORDED: Paths = {
  absolute: (path) => path,
  workDirOf: ({ assignment: { dir, worktree } }) => dir ?? worktree ?? '.',
};

export function repoOf(
  task: Task,
  here: Pick<StatusEnv, 'env' | 'paths'>,
): Pick<TaskStatus, 'repo' | 'remote'> {
  const { repo } = task.assignment;
  const remote = otherHostOf(task, here.env.host) !== undefined;
  return { remote, repo: repo === undefined || remote ? (repo ?? null) : here.paths.absolute(repo) };
}

export function taskStatus(task: Task, classification: Classification, here: StatusEnv): TaskStatus {
  const { repo, remote } = repoOf(task, here);
  const paths = remote ? AS_RECORDED : here.paths;
  const absolute = (path: string): string => paths.absolute(path);
  const { assignment, closure } = task;
  const { seen, readPath } = classification;
  const standing = standingOf(task, classification);
  const check = checkOf(task, here.gate.check) ?? null;
  const means = {
    isGateRequired: here.gate.required,
    isRemote: remote,
    hasCheck: check !== null,
    retryFlags: here.retryFlags,
    resumeFlags: here.resumeFlags,
  };
  const { action: next_action, flags: next_flags, advice } = nextStep(standing, means);
  const verdict_outdated = isVerdictOutdated(task, classification);
  const waiting = waitingIn(standing);
  const landing = landingOf(task);
  const hasCheckLog =
    !remote && (landing?.reason === 'fails_with_base' || (task.review && hasFailedItsCheck(task.review)));
  return {
    task_id: task.id,
    attempt: task.attempt.number,
    open: !closure,
    agent: assignment.agent ?? null,
    team: assignment.team ?? null,
    branch: assignment.branch ?? null,
    base: assignment.base ?? null,
    repo,
    changes: changesOf(
      classification.branch?.work ?? (classification.branch && !closure ? undefined : task.work),
      classification.branch?.conflicts === true || (landing?.reason === 'conflict' && !verdict_outdated),
    ),
    title: assignment.title ?? null,
    series: assignment.series ?? null,
    series_key: task.series,
    series_title: seriesTitleOf(task) ?? null,
    parent: assignment.parent ?? null,
    diagnosis: diagnosisOf(task, absolute),
    dispatched_at: task.attempt.dispatchedAt,
    deadline_at: task.worker.dueAtMs === undefined ? null : isoTime(task.worker.dueAtMs),
    last_activity_at: (classification.activeMs && ledgerTime(classification.activeMs)) || null,
    host: assignment.host ?? null,
    remote,
    pid: task.worker.process?.pid ?? null,
    session: task.attempt.session ?? null,
    owner: assignment.owner ?? null,
    log_path: task.attempt.logPath === undefined ? null : absolute(task.attempt.logPath),
    work_dir: paths.workDirOf(task),
    expected_result_paths: expectedPaths(task, here.env.eventsDir).map(absolute),
    stale_paths: classification.stalePaths.map(absolute),
    status_detected: seen.status_detected,
    detected: isDetected(seen),
    crash: seen.crash,
    deliverable_ok: seen.deliverable_ok,
    stalled: seen.stalled,
    needs_adjudication: !closure && needsAdjudication(seen),
    marker_at: seen.marker_at ?? null,
    read_path: readPath === undefined ? null : absolute(readPath),
    pr_url: classification.prUrl ?? null,
    failure: envelopeOf(seen),
    // The breakers still count a check that failed before the work went on, but it is no news.
    ...whyItEnded(verdict_outdated ? { ...task, review: undefined } : task, seen),
    ...(waiting?.reason === 'usage_limit' && { retry_at: waiting.until ?? null }),
    waiting: waiting ? { reason: waiting.reason, until: waiting.until ?? null } : null,
    question: closure ? null : (seen.question ?? null),
    summary: classification.summary ?? task.worker.output?.summary ?? null,
    usage: usageOf(task),
    worker_session:
      task.worker.output?.session ??
      task.worker.clientSession ??
      task.worker.session?.replace(/^\w+\//, '') ??
      null,
    check,
    check_log_path: hasCheckLog ? here.checkLogOf(task.id) : null,
    verdict: task.review?.verdict ?? null,
    verdict_basis: task.review?.basis ?? null,
    verdict_reasons: (task.review?.reasons ?? []).map((reason) => ({ ...reason })),
    verdict_cautions: (task.review?.cautions ?? []).map((caution) => ({ ...caution })),
    verdict_trial: task.review?.trial ?? null,
    failing_tests: verdict_outdated ? [] : failingTestsOf(task),
    verdict_outdated,
    close_status: closure?.status ?? null,
    verified: closure ? closure.verified && !verdict_outdated : null,
    rests_on: verdict_outdated ? null : groundsOf(task),
    close_kind: closure?.kind ?? null,
    close_note: closure?.note ?? null,
    closed_at: closure?.at ?? null,
    landing,
    standing: standing.kind,
    state: stateWord(standing),
    advice,
    group: groupOf(standing),
    topic: topicOf(standing, next_action),
    next_action,
    // The gate runs on the task's host, where this machine's path to the workspace means nothing.
    next_command: commandFor(
      next_action,
      task.id,
      remote && needsItsHost({ next_action }) ? 'watcher' : here.program,
      next_flags,
    ),
    next_flags,
    warnings: [...classification.warnings],
  };
}

function waitingIn(standing: Standing): Waiting | undefined {
  if (standing.kind === 'checking' && standing.waits) return { reason: 'check_turn' };
  return standing.kind === 'queued' ? standing.waiting : undefined;
}

function hasFailedItsCheck({ reasons, trial }: Review): boolean {
  return reasons.some(
    ({ code }) => code === 'check_failed' || (code === trial?.finding && tellingFailure(trial.runs)),
  );
}

function failingTestsOf({ landing, review }: Task): string[] {
  if (landing?.type === 'leave') return [...(landing.failing_tests ?? [])];
  const trial = review?.isApproved || review?.trial?.finding === 'passed' ? undefined : review?.trial;
  return [...(tellingFailure(trial?.runs ?? [])?.failing_tests ?? [])];
}

function groundsOf(task: Task): string | null {
  const { review, closure } = task;
  if (review?.isApproved) return "its owner's decision";
  if (closure && !isSuccess(closure.status)) return null;
  const onBasis = review && basisInWords(review.verdict, review.basis, isBranchTask(task));
  if (!closure) return onBasis ?? null;
  if (!closure.verified) return 'trust';
  // A close that asks the gate stores no verdict, unless it is of a branch.
  return onBasis ?? (task.assignment.check ? 'its check' : "only the worker's own test or word");
}

function envelopeOf({ failure }: Observation): TaskStatus['failure'] {
  const { kind = null, reason = null, exit_code = null } = failure ?? {};
  return (kind ?? reason ?? exit_code) === null ? null : { kind, reason, exit_code };
}

function whyItEnded(task: Task, seen: Observation): Pick<TaskStatus, 'cause' | 'retry_at'> {
  const { cause = null, retryAt = null } = causeOfEnding(task, seen);
  return { cause, retry_at: retryAt };
}

function usageOf({ attempt: { usage } }: Task): TaskStatus['usage'] {
  if (!usage) return null;
  const { cost_usd = null, input_tokens = null, output_tokens = null, model = null } = usage;
  return { cost_usd, input_tokens, output_tokens, model };
}

function landingOf({ landing }: Task): TaskStatus['landing'] {
  if (!landing) return null;
  const blank = {
    at: landing.at,
    base: landing.base,
    commit: null,
    reason: null,
    message: null,
    files: [],
    after: [],
  };
  if (landing.type === 'land') return { ...blank, commit: landing.commit };
  const { reason, message, files = [], after = [] } = landing;
  return { ...blank, reason, message, files: [...files], after: [...after] };
}

function changesOf(work: Work | undefined, conflicts: boolean): TaskStatus['changes'] {
  if (!work) return null;
  const { base, commits, files, insertions, deletions, merged } = work;
  return {
    base,
    commits,
    files,
    insertions,
    deletions,
    uncommitted: null,
    merged,
    conflicts: conflicts && !merged,
  };
}

function diagnosisOf(
  { assignment: { diagnosis } }: Task,
  absolute: Paths['absolute'],
): TaskStatus['diagnosis'] {
  if (!diagnosis) return null;
  const { scope = [], pattern = null, newest_item_at = null } = diagnosis.source ?? {};
  const { series, last_task_id } = diagnosis;
  return { series, last_task_id, scope: scope.map(absolute), pattern, newest_item_at };
}

function expectedPaths(task: Task, eventsDir: string): readonly string[] {
  if (task.assignment.expect.length > 0) return task.assignment.expect;
  return ENDING_MARKERS.map((marker) => defaultPath(task, marker, eventsDir));
}

/** The file to offer a reader. A failed check says more than the worker's word, and the done marker of a `run` is empty. */
export function pathToRead({
  read_path,
  check_log_path,
  log_path,
  verdict_outdated,
}: TaskStatus): string | null {
  if (check_log_path && !verdict_outdated) return check_log_path;
  return (read_path?.endsWith(MARKER_ENDINGS.done) && log_path) || read_path;
}

export function reasonCodes({ verdict_reasons }: TaskStatus): string[] {
  return [...new Set(verdict_reasons.map(({ code }) => code))];
}
