import type { AdmitReport, AdmitRequest } from './app/admission/admit.js';
import type { BreakersReport, ResetReport, ResetRequest } from './app/admission/breakers.js';
import type { ReplayOptions, ReplayReport } from './app/admission/replay.js';
import type { StatsOptions, StatsReport } from './app/admission/stats.js';
import type { Progress } from './app/context.js';
import type { AdjudicateOptions, AdjudicateReport } from './app/gate/adjudicate.js';
import type { VerifyOptions, VerifyReport } from './app/gate/verify.js';
import type { DoctorOptions, DoctorReport } from './app/ledger/doctor.js';
import type { ImportReport, ImportSource } from './app/ledger/import.js';
import type { LogOptions } from './app/ledger/log.js';
import type { RunReport, RunRequest } from './app/run/run.js';
import type { StepReport, StepRequest } from './app/run/step.js';
import type { BriefingOptions } from './app/tasks/briefing.js';
import type { CloseOptions } from './app/tasks/close.js';
import type { RecordReport } from './app/tasks/dispatch.js';
import type { RecordRequest } from './app/tasks/record-request.js';
import type { ReopenOptions } from './app/tasks/reopen.js';
import type { StatusOptions } from './app/tasks/status.js';
import type { WaitOptions, WaitReport } from './app/tasks/wait.js';
import type { WriteReport } from './app/tasks/write-report.js';
import type { WatchNotice, WatchOptions } from './app/watch/watch.js';
import type { LedgerEvent } from './domain/ledger/events.js';
import type { Briefing } from './views/briefing.js';
import type { StatusReport } from './views/status-report.js';

export interface OpenOptions {
  /** Like `-C`. The default is `WATCHER_WORKSPACE`, else what a search from `cwd` finds. */
  workspace?: string;
  /** What relative paths are relative to. The default is `workspace` if given, else the current folder. */
  cwd?: string;
  /** Called while work goes on that takes long, such as rebuilding the cache or an import. */
  on_progress?: (progress: Progress) => void;
  /** With false, a call that would run a task's check rejects with `gate_refused` instead. */
  run_checks?: boolean;
  /** How the commands that reports offer begin, such as `watcher -C /srv/jobs`. The default is `watcher`. */
  program?: string;
}

/** One method for each command. They resolve to what `--json` prints, and reject with a `WatcherError`. */
export interface Watcher {
  /** The workspace's absolute path. */
  readonly workspace: string;
  /** Records a dispatch that has happened. */
  record(request: RecordRequest): Promise<RecordReport>;
  /** Asks the breakers, records a task, runs its worker, and leaves the markers for it. */
  run(request: RunRequest): Promise<RunReport>;
  /** Runs a command for a task, and records its real exit code. */
  step(request: StepRequest): Promise<StepReport>;
  /** Judges a task's report on the facts, and stores nothing. */
  verify(id: string, options?: VerifyOptions): Promise<VerifyReport>;
  /** Judges tasks, stores the verdicts and closes by them. With `all`, the ids are `[]`. */
  adjudicate(ids: string | readonly string[], options?: AdjudicateOptions): Promise<AdjudicateReport>;
  /** Closes all of the tasks or, if one is refused, none. */
  close(ids: string | readonly string[], options: CloseOptions): Promise<WriteReport>;
  /** Starts a task's next attempt. */
  reopen(id: string, options?: ReopenOptions): Promise<WriteReport>;
  /** The open tasks, or the one task whose id is given. */
  status(options?: string | StatusOptions): Promise<StatusReport>;
  /** What an orchestrating agent should know, within a budget of bytes. */
  briefing(options?: BriefingOptions): Promise<Briefing>;
  /** Resolves once the tasks are detected, crashed or closed. */
  wait(ids: string | readonly string[], options?: WaitOptions): Promise<WaitReport>;
  /** Yields `ready`, then each change of a classification, and writes those changes to the ledger. */
  watch(options?: WatchOptions): AsyncIterable<WatchNotice>;
  /** Asks the breakers about a dispatch, and writes nothing. A refusal is an answer, not an error. */
  admit(request: AdmitRequest): Promise<AdmitReport>;
  /** What is held, why, and until when. */
  breakers(): Promise<BreakersReport>;
  /** Makes the breakers forget an agent's or a series' trouble so far. */
  resetBreakers(request: ResetRequest): Promise<ResetReport>;
  /** Runs a policy over the ledger's history. */
  replay(options?: ReplayOptions): Promise<ReplayReport>;
  /** Outcomes by agent and by series. */
  stats(options?: StatsOptions): Promise<StatsReport>;
  /** The ledger's events, or those of the one task whose id is given. */
  log(options?: string | LogOptions): AsyncIterable<LedgerEvent>;
  /** Adds what is new in `log --json` output or in a home-made ledger. */
  import(source: ImportSource): Promise<ImportReport>;
  /** Reads the whole ledger and names what is damaged or lost. */
  doctor(options?: DoctorOptions): Promise<DoctorReport>;
  /** Ends every `run`, `watch`, `wait` and `log` that is still going. */
  dispose(): Promise<void>;
}
