import type * as api from './public-types.js';

export interface OpenOptions {
  /** Like `-C`. The default is `WATCHER_WORKSPACE`, else what a search from `cwd` finds. */
  workspace?: string;
  /** What relative paths are relative to. The default is `workspace` if given, else the current folder. */
  cwd?: string;
  /** Called while work goes on that takes long, such as rebuilding the cache or an import. */
  on_progress?: (progress: api.Progress) => void;
  /** With false, no check is run: a stored verdict stands in for it, or the call rejects with `gate_refused`. */
  run_checks?: boolean;
  /** How the commands that reports offer begin, such as `watcher -C /srv/jobs`. The default is `watcher`. */
  program?: string;
}

/** One method for each command. They resolve to what `--json` prints, and reject with a `WatcherError`. */
export interface Watcher {
  /** The workspace's absolute path. */
  readonly workspace: string;
  /** Writes the check and the set-up that it finds for the repository into the config. It replaces no value. */
  init(options?: api.InitOptions): Promise<api.InitReport>;
  /** Records a dispatch that has happened. */
  record(request: api.RecordRequest): Promise<api.RecordReport>;
  /** Asks the breakers, records a task, runs its worker, and leaves the markers for it. */
  run(request: api.RunRequest): Promise<api.RunReport>;
  /** The same for each line of a list. The tasks wait their turn, and it resolves when all have ended. */
  run(request: api.ListRequest): Promise<api.BatchReport>;
  /** Takes up the tasks of this host that were interrupted or left waiting, and resolves when all have ended. */
  resume(options?: api.ResumeOptions): Promise<api.BatchReport>;
  /** Runs a task's stored command again in the same folder, and tells the worker what was wrong. */
  retry(id: string, options?: api.RetryOptions): Promise<api.RunReport>;
  /** Ends the workers that `run` started on this host, with their descendants, and closes the tasks as cancelled. */
  cancel(ids: string | readonly string[], options?: api.CancelOptions): Promise<api.CancelReport>;
  /** Runs a command for a task, and records its real exit code. */
  step(request: api.StepRequest): Promise<api.StepReport>;
  /** For a worker: puts a question to the task's owner, and resolves with the answer. */
  ask(question: string, options?: api.AskOptions): Promise<api.AskReport>;
  /** Gives the text to a waiting `ask`, or else runs the worker again with it. */
  answer(id: string, text: string, options?: api.AnswerOptions): Promise<api.AnswerReport>;
  /** Judges a task's report on the facts, and stores nothing. */
  verify(id: string, options?: api.VerifyOptions): Promise<api.VerifyReport>;
  /** Judges tasks, stores the verdicts and closes by them. With `all`, the ids are `[]`. */
  adjudicate(ids: string | readonly string[], options?: api.AdjudicateOptions): Promise<api.AdjudicateReport>;
  /** Closes all of the tasks or, if one is refused, none. */
  close(ids: string | readonly string[], options: api.CloseOptions): Promise<api.WriteReport>;
  /** Starts a task's next attempt. */
  reopen(id: string, options?: api.ReopenOptions): Promise<api.WriteReport>;
  /** A task's work against its base, with what is not committed. */
  diff(id: string, options?: api.DiffOptions): Promise<api.DiffReport>;
  /** Merges accepted branches into their base, if the checks pass on the result. With no ids, all that are accepted. */
  land(ids?: string | readonly string[], options?: api.LandOptions): Promise<api.LandReport>;
  /** Removes the finished worktrees and merged branches that `worktree` made, and old logs. */
  clean(options?: api.CleanOptions): Promise<api.CleanReport>;
  /** The open tasks, the one task whose id is given, or with `since` a digest. */
  status(options?: string | api.StatusOptions): Promise<api.StatusReport>;
  /** What an orchestrating agent should know, within a budget of bytes. */
  briefing(options?: api.BriefingOptions): Promise<api.Briefing>;
  /** Resolves once the tasks are detected, crashed or closed. With `any`, the ids may be `[]`. */
  wait(ids: string | readonly string[], options?: api.WaitOptions): Promise<api.WaitReport>;
  /** The end of a worker's output, with an agent client's JSON as readable lines. */
  tail(id: string, options?: api.TailOptions): AsyncIterable<api.TailLine>;
  /** Yields `ready`, then each change of a classification, and writes those changes to the ledger. */
  watch(options?: api.WatchOptions): AsyncIterable<api.WatchNotice>;
  /** Asks the breakers about a dispatch, and writes nothing. A refusal is an answer, not an error. */
  admit(request: api.AdmitRequest): Promise<api.AdmitReport>;
  /** What is held, why, and until when. */
  breakers(): Promise<api.BreakersReport>;
  /** Makes the breakers forget an agent's or a series' trouble so far. */
  resetBreakers(request: api.ResetRequest): Promise<api.ResetReport>;
  /** Runs a policy over the ledger's history. */
  replay(options?: api.ReplayOptions): Promise<api.ReplayReport>;
  /** Outcomes by agent and by series. */
  stats(options?: api.StatsOptions): Promise<api.StatsReport>;
  /** The ledger's events, or those of the one task whose id is given. */
  log(options?: string | api.LogOptions): AsyncIterable<api.LedgerEvent>;
  /** Adds what is new in `log --json` output or in a home-made ledger. */
  import(source: api.ImportSource): Promise<api.ImportReport>;
  /** Reads the whole ledger and names what is damaged or lost. */
  doctor(options?: api.DoctorOptions): Promise<api.DoctorReport>;
  /** A completion script for bash, zsh or fish. */
  completion(shell: api.Shell): Promise<api.CompletionReport>;
  /** Ends every `run`, `watch`, `wait` and `log` that is still going. */
  dispose(): Promise<void>;
}
