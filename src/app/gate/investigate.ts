import { basename, dirname, join, resolve } from 'node:path';
import { classify } from '../../domain/detection/classify.js';
import { type Facts, isPresent } from '../../domain/detection/facts.js';
import { readSignals } from '../../domain/detection/file-signals.js';
import { claimOfResult } from '../../domain/detection/result-claims.js';
import { WatcherError } from '../../domain/errors.js';
import type { HashedArtifact } from '../../domain/gate/decide-adjudicate.js';
import type { ArtifactFinding, Findings, Found } from '../../domain/gate/findings.js';
import { isHandedOn, type Judgement, judge } from '../../domain/gate/judge.js';
import { isUnfitToCheck } from '../../domain/gate/rules/branch-rules.js';
import { attemptStartMs } from '../../domain/gate/rules/file-rules.js';
import { assertJudgedHere } from '../../domain/hosts/hosts.js';
import type { EmptyScope } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import { EMPTY_REPORT, type Report } from '../../domain/report/report.js';
import type { LedgerState } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { isExpectedArtifact } from '../../domain/tasks/task-files.js';
import { isBranchTask } from '../../domain/tasks/work.js';
import { ledgerTime } from '../../domain/time.js';
import { sha256Of } from '../../system/files/task-file.js';
import { EvidenceFiles } from '../../system/gate/files.js';
import { isWithin, Roots, realPathOf } from '../../system/gate/roots.js';
import { changedIn, listedWork } from '../../system/gate/written.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import { commandsOf } from '../branch/check-commands.js';
import type { Context } from '../context.js';
import type { TrialOptions } from './check.js';
import { type NamedReport, reportInFile } from './report-source.js';

export interface Inquiry extends TrialOptions {
  /** In place of the attempt's `result.json`. */
  readonly given?: NamedReport;
  /** From a caller that has just looked at the task's files. */
  readonly facts?: Facts;
}

/** Gathers the facts of a task and judges them. Every command comes through here, so there is one gate. */
export async function investigate(
  context: Context,
  task: Task,
  { given, facts = context.env.factsOf(task), ...options }: Inquiry,
): Promise<Judgement> {
  assertJudgedHere(task, facts);
  const { seen, stalePaths } = classify(task, facts, context.env.stallAfterMs);
  const roots = rootsOf(context, task);
  const named = given ?? deliveredReport(context, task, facts, roots);
  const report = 'problem' in named.report ? EMPTY_REPORT : named.report;
  const files = new EvidenceFiles(roots, ownFiles(context, task));

  const findings: Findings = {
    task,
    seen,
    nowMs: facts.nowMs,
    ...named,
    claimsFailure: claimOfResult(named.text) === 'failure',
    ...(await context.ledger.view((state) => handoffOf(state, task, report))),
    artifacts: artifactsOf(context, task, report, files),
    written: await writtenBy(context, task, files),
    staleExpected: stalePaths,
    logs: report.logs.map((cited) => files.log(cited)),
    source: report.emptySource && files.source(report.emptySource),
  };
  // After the files were looked at, so that what the check writes cannot pass for the worker's.
  const judgement = judge(
    isHandedOn(findings) ? findings : await askPrograms(context, findings, { facts, named }, options),
  );
  const { gitProblem } = judgement.given.findings;
  // The missing evidence may be commits that git could not show.
  if (gitProblem && judgement.reasons.some(({ code }) => code === 'no_checkable_evidence'))
    throw new WatcherError('git_unavailable', gitProblem);
  // The reasons quote the worker, and may cut a secret short. The rules themselves need the text as it is.
  const secrets = context.secrets.of(task).quoting(named.text);
  const reasons = judgement.reasons.map((reason) => ({
    ...reason,
    message: secrets.mask(reason.message),
  }));
  return { ...judgement, reasons };
}

/** Whether a branch task has committed again since it was looked at. */
export function hasMovedOn({ branches }: Context, { given: { findings } }: Judgement): boolean {
  const tip = isBranchTask(findings.task) ? findings.branch?.work?.tip : undefined;
  return tip !== undefined && (branches.stateOf(findings.task)?.work?.tip ?? tip) !== tip;
}

/** Where the report found nothing, so that a hold can look there for new data. */
export function emptyScopeOf(
  context: Context,
  { given: { findings, report } }: Judgement,
): EmptyScope | undefined {
  const { source } = findings;
  return (
    source && {
      scope: source.scope.flatMap((place) =>
        place.state === 'present' ? context.paths.stored(place.realPath) : [],
      ),
      pattern: report.emptySource?.pattern?.slice(0, LIMITS.nameChars + 1),
      newest_item_at: source.newest && ledgerTime(source.newest.mtimeMs),
    }
  );
}

export async function hashedArtifacts(
  context: Context,
  { given: { findings } }: Judgement,
): Promise<HashedArtifact[]> {
  const artifacts = findings.artifacts.length > 0 ? findings.artifacts : findings.written;
  const hashes: HashedArtifact[] = [];
  for (const artifact of artifacts.slice(0, LIMITS.hashedArtifacts)) {
    if (artifact.state === 'present')
      hashes.push({
        path: context.paths.stored(artifact.realPath),
        sha256: await sha256Of(artifact.realPath),
      });
  }
  return hashes;
}

/** Asks git about the branch, and runs the check. Both modules load late, because most tasks have neither. */
async function askPrograms(
  context: Context,
  found: Findings,
  { facts, named }: { facts: Facts; named: NamedReport },
  options: TrialOptions,
): Promise<Findings> {
  const { task } = found;
  const git =
    task.assignment.branch && (await (await import('./findings.js')).askGit(context, task, facts, named));
  const findings = { ...found, ...(git || {}) };
  const commands = commandsOf(context, task);
  if (commands.length === 0 || isUnfitToCheck(findings)) return findings;
  const trial = await (await import('./check.js')).tryChecks(context, findings, commands, options);
  const hasRun = trial !== task.review?.trial && trial.finding !== 'not_run';
  return { ...findings, trial, checkLog: hasRun ? logPathsOf(context.workspace, task.id).check : undefined };
}

export function reportOf(context: Context, task: Task): NamedReport {
  return deliveredReport(context, task, context.env.factsOf(task), rootsOf(context, task));
}

function rootsOf(context: Context, task: Task): Roots {
  const { root, eventsDir } = context.workspace;
  const { gate } = context.branches.settingsOf(task);
  const ranIn = task.attempt.ranIn === undefined ? [] : [context.paths.absolute(task.attempt.ranIn)];
  // A worker in one package of its worktree may change the others too.
  const worktree = isBranchTask(task) ? (context.branches.worktreeOf(task) ?? []) : [];
  const workDirs = [context.paths.workDirOf(task), ...new Set(ranIn.concat(worktree))] as const;
  const folders = [root, eventsDir, ...workDirs, ...gate.roots.map((folder) => resolve(root, folder))];
  return new Roots(
    folders,
    task.assignment.expect.map((path) => context.paths.absolute(path)),
    workDirs,
  );
}

/** The result; if nothing else speaks for the task, an expected file that was written as a report. */
function deliveredReport(context: Context, task: Task, facts: Facts, roots: Roots): NamedReport {
  const result = resultOf(context, task, facts, roots);
  const hasReport = 'problem' in result.report ? result.text !== undefined : result.report.labelled;
  if (hasReport || task.assignment.check || task.worker.output?.verification) return result;
  const { stalePaths } = readSignals(task, facts);
  for (const path of task.assignment.expect.filter(isExpectedArtifact)) {
    if (!/\.(md|markdown|txt|json)$/i.test(path) || stalePaths.includes(path)) continue;
    const found = roots.find({ path: context.paths.absolute(path), spellings: [] });
    const named = found.state === 'present' ? reportInFile(path, found.realPath) : undefined;
    // A document may have a summary too, and data any key.
    if (named && 'labelled' in named.report && isAccount(named.report)) return named;
  }
  return result;
}

function isAccount({ summary, verification, emptySource }: Report): boolean {
  return summary !== undefined && (verification.length > 0 || emptySource !== undefined);
}

function resultOf(context: Context, task: Task, facts: Facts, roots: Roots): NamedReport {
  const { stalePaths } = readSignals(task, facts);
  const results = facts.files.filter(({ role }) => role === 'result');
  const file = results.filter(isPresent).find(({ path }) => !stalePaths.includes(path)) ?? results[0];
  const reportName = file?.path ?? 'the report';
  const noReport = (problem: string): NamedReport => ({ reportName, report: { problem } });
  if (file?.state === 'unknown') return noReport(file.problem);
  if (stalePaths.includes(reportName)) return noReport('is a left-over, and has not been written again');
  const found = roots.find({ path: context.paths.absolute(reportName), spellings: [] });
  if (found.state === 'outside')
    return noReport('is a link to a file outside the folders that the gate may read');
  return (
    (found.state === 'present' && reportInFile(reportName, found.realPath)) ||
    noReport(facts.markersLost ? 'does not exist, and may have been cleaned away' : 'does not exist')
  );
}

function ownFiles(context: Context, task: Task): (realPath: string) => boolean {
  const { ledgerPath, cacheDir, localDir, eventsDir } = context.workspace;
  const folders = [
    ledgerPath,
    `${ledgerPath}.lock`,
    cacheDir,
    localDir,
    join(dirname(ledgerPath), '.gitignore'),
  ].map(realPathOf);
  const artifacts = task.assignment.expect
    .filter(isExpectedArtifact)
    .map((path) => context.paths.absolute(path));
  const markers = context.env.pathsOf(task).filter((path) => !artifacts.includes(path));
  const own = new Set(markers.map((path) => join(realPathOf(dirname(path)), basename(path))));
  const events = realPathOf(eventsDir);
  const isOthersMarker = (path: string): boolean => dirname(path) === events && !isExpectedArtifact(path);
  return (path) => own.has(path) || isOthersMarker(path) || folders.some((folder) => isWithin(path, folder));
}

export function handoffOf(
  state: LedgerState,
  task: Task,
  { handoff }: Report,
): Pick<Findings, 'handoffTarget' | 'child'> {
  const isLater = (other: Task | undefined): boolean =>
    other !== undefined && other.attempt.startSeq > task.attempt.startSeq;
  const named = (handoff ?? []).flatMap((word) => [
    state.task(word),
    ...state.openTasksKnownBy(word).filter(({ id }) => id.toLowerCase() === word.toLowerCase()),
  ]);
  const child = state.childrenOf(task.id).find(isLater)?.id;
  // A hand-off that names no task means the one that was recorded with this as its parent.
  const isUnnamed = handoff !== undefined && !named.some(Boolean);
  return { handoffTarget: isUnnamed ? child : named.find(isLater)?.id, child };
}

async function writtenBy(context: Context, task: Task, files: EvidenceFiles): Promise<Found[]> {
  if (!task.worker.output) return [];
  const sinceMs = attemptStartMs({ task });
  const listed = listedWork(task.worker.output.files, files, sinceMs);
  if (listed.length > 0 || isBranchTask(task)) return listed;
  const folder =
    task.attempt.ranIn === undefined
      ? context.paths.workDirOf(task)
      : context.paths.absolute(task.attempt.ranIn);
  return changedIn(folder, files, sinceMs);
}

function artifactsOf(context: Context, task: Task, report: Report, files: EvidenceFiles): ArtifactFinding[] {
  const sinceMs = attemptStartMs({ task });
  const expected = task.assignment.expect.filter(isExpectedArtifact).flatMap((path) => {
    const found = files.artifact({ path: context.paths.absolute(path), spellings: [] }, sinceMs);
    return found ? { ...found, path, expected: true, deleted: false } : [];
  });
  const isExpected = (realPath: string): boolean =>
    expected.some((file) => file.state === 'present' && file.realPath === realPath);
  const claimed = report.artifacts.flatMap(({ deleted, ...path }) => {
    const found = files.artifact(path, sinceMs);
    const isCovered =
      !found || (!deleted && found.state === 'present' && isExpected(found.realPath) && !report.emptySource);
    return isCovered ? [] : { ...found, expected: false, deleted };
  });
  return [...expected, ...claimed];
}
