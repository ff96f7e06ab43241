import { statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { ParsedConfig } from '../domain/config/config.js';
import { type Policy, policyOf } from '../domain/config/config.js';
import { CONFIG_FILE } from '../domain/config/names.js';
import type { DecisionEnv } from '../domain/decision-env.js';
import { type Classification, classify, classifyClosed } from '../domain/detection/classify.js';
import type { Facts } from '../domain/detection/facts.js';
import { factsElsewhere, isTraceOf, otherHostOf } from '../domain/hosts/hosts.js';
import type { EmptyScope } from '../domain/ledger/events.js';
import type { Question, Task } from '../domain/tasks/task.js';
import { filesOf } from '../domain/tasks/task-files.js';
import type { BranchState, Tips } from '../domain/tasks/work.js';
import { awaitsMerge } from '../domain/tasks/work.js';
import { isoTime } from '../domain/time.js';
import { orUndefined } from '../system/debug.js';
import { findArrival } from '../system/files/arrival.js';
import { modifiedMs } from '../system/files/read.js';
import { stampOf } from '../system/files/stamps.js';
import { birthOf, inspectFile } from '../system/files/task-file.js';
import { forAMoment } from '../system/for-a-moment.js';
import { lastSwitchMs } from '../system/git/checkout.js';
import { LocalHost } from '../system/host.js';
import { mayBeOfThisBoot, stateOfProcesses } from '../system/processes/process.js';
import { cleanedAtMs } from '../system/workspace/copy-folder.js';
import { isAtWork, isSupervised, RunRecords } from '../system/workspace/run-records.js';
import { loadConfigFile, logPathsOf, type Workspace } from '../system/workspace/workspace.js';
import type { Branches } from './branch/branches.js';
import type { PathResolver } from './path-resolver.js';
import type { WorkspaceSecrets } from './workspace-secrets.js';

/** Answers a decision's questions from this machine's files, processes and clock. */
export class LocalEnv implements DecisionEnv {
  readonly host: LocalHost;
  readonly eventsDir: string;
  readonly stallAfterMs: number;
  readonly #workspace: Workspace;
  readonly #paths: PathResolver;
  readonly #branches: Branches;
  readonly #secrets: WorkspaceSecrets;
  readonly #isStoreShared: boolean;
  #config: { parsed: ParsedConfig; stamp?: string };
  readonly #cleanedAtMs = forAMoment(() =>
    isAbsolute(this.eventsDir) ? 0 : (cleanedAtMs(this.#workspace) ?? 0),
  );
  readonly #foldersBornMs = forAMoment(() => ({
    workspace: birthOf(this.#workspace.root),
    ledger: birthOf(dirname(this.#workspace.localDir)),
  }));

  constructor(
    workspace: Workspace,
    paths: PathResolver,
    branches: Branches,
    secrets: WorkspaceSecrets,
    isStoreShared: boolean,
  ) {
    this.#branches = branches;
    this.#secrets = secrets;
    this.host = new LocalHost(workspace, isStoreShared);
    this.eventsDir = paths.stored(workspace.eventsDir);
    this.stallAfterMs = workspace.config.stall_after;
    this.#workspace = workspace;
    this.#config = { parsed: workspace };
    this.#paths = paths;
    this.#isStoreShared = isStoreShared;
  }

  get policy(): Policy {
    return policyOf(this.#config.parsed);
  }

  /** For a wait of hours, in which the owner may change a cap. Returns what changes with the config. */
  renewPolicy(): string {
    const file = join(this.#workspace.root, CONFIG_FILE);
    const stamp = stampOf(file);
    if (stamp === this.#config.stamp) return stamp;
    // One that is gone, half written or wrong lifts no cap.
    const parsed = orUndefined(() => (statSync(file).size > 0 ? loadConfigFile(file) : undefined));
    this.#config = { parsed: parsed && !parsed.policyError ? parsed : this.#config.parsed, stamp };
    return stamp;
  }

  now(): string {
    return isoTime(Date.now());
  }

  localTime(epochMs: number): string {
    const day = { weekday: 'short', day: 'numeric', month: 'short' } as const;
    const time = { hour: '2-digit', minute: '2-digit', timeZoneName: 'short' } as const;
    return new Date(epochMs).toLocaleString('en-GB', { ...day, ...time });
  }

  /** Where the task's markers and artifacts would be; nowhere if it is another host's. */
  pathsOf(task: Task): string[] {
    if (otherHostOf(task, this.host)) return [];
    return filesOf(task, this.eventsDir).map(({ path }) => this.#paths.absolute(path));
  }

  factsOf(task: Task): Facts {
    if (otherHostOf(task, this.host)) return factsElsewhere(task, this.eventsDir, Date.now());
    // The process first: a worker that delivers and exits in between must not look crashed.
    const process = this.processOf(task);
    const isWorkerAlive =
      process === 'alive' && (!task.worker.supervisor || stateOfProcesses(task.worker.process) === 'alive');
    const earlier = task.attempt.earlierWorker;
    const isEarlierWorkerAlive = earlier && stateOfProcesses(earlier.supervisor, earlier.process) === 'alive';
    // Masked before any of it is cut, and so that it compares equal with what the ledger has of it.
    const mask = (text: string): string => this.#secrets.of(task).maskFile(text);
    const files = filesOf(task, this.eventsDir)
      .map((file) => inspectFile(file, this.#paths.absolute(file.path)))
      .map((file) => (file.state === 'present' && file.text ? { ...file, text: mask(file.text) } : file));
    // A task that came to a database without a host is on the machine that has a trace of it.
    const elsewhere =
      this.#isStoreShared &&
      task.assignment.host === undefined &&
      !files.some((file) => isTraceOf(task, file)) &&
      ![task.worker.supervisor, task.worker.process].some(mayBeOfThisBoot);
    const markersLost = this.#cleanedAtMs() > Date.parse(task.worker.since);
    const gitSwitchedAtMs = (path: string): number => lastSwitchMs(this.#paths.absolute(path));
    const foldersBornMs = this.#foldersBornMs();
    const branch = elsewhere ? undefined : this.branchOf(task);
    return {
      process,
      ...(task.worker.question && factsOfQuestion(task.worker.question)),
      isWorkerAlive,
      isEarlierWorkerAlive,
      files,
      branch,
      outputMs: task.attempt.logPath ? modifiedMs(logPathsOf(this.#workspace, task.id).worker) : undefined,
      nowMs: Date.now(),
      elsewhere,
      markersLost,
      foldersBornMs,
      gitSwitchedAtMs,
    };
  }

  /** Of its worker and its `run` together. */
  processOf({ id, worker: { supervisor, process, waiting }, assignment }: Task): Facts['process'] {
    const state = stateOfProcesses(supervisor, process);
    const isCertain = state === 'gone' ? process : waiting || stateOfProcesses(process) === 'alive';
    if (state === 'unknown' || isCertain) return state;
    // One process may run many tasks, and outlive this one. Or it was killed before it could name its worker.
    const record = RunRecords.ofTask(this.#workspace.root, id).find(assignment.runId);
    if (!record) return state;
    return isSupervised(record) || isAtWork(record) ? 'alive' : 'gone';
  }

  classify(task: Task): Classification {
    if (!task.closure) return classify(task, this.factsOf(task), this.stallAfterMs);
    return classifyClosed(task, undefined, awaitsMerge(task) ? this.branchOf(task) : undefined);
  }

  arrivalIn({ scope, pattern }: EmptyScope, afterMs: number, untilMs: number): string | undefined {
    const source = { scope: scope.map((path) => this.#paths.absolute(path)), pattern };
    const foundMs = findArrival(
      this.#workspace,
      source,
      (mtimeMs) => mtimeMs > afterMs && mtimeMs <= untilMs,
    );
    return foundMs === undefined ? undefined : isoTime(foundMs);
  }

  branchOf(task: Task): BranchState | undefined {
    return otherHostOf(task, this.host) ? undefined : this.#branches.stateOf(task);
  }

  tipsOf(task: Task): Tips | undefined {
    return otherHostOf(task, this.host) ? undefined : this.#branches.tipsOf(task);
  }
}

function factsOfQuestion({ asker, transcript }: Question): Pick<Facts, 'asker' | 'transcriptMs'> {
  return {
    asker: asker && stateOfProcesses(asker),
    transcriptMs: transcript === undefined ? undefined : orUndefined(() => statSync(transcript).mtimeMs),
  };
}
