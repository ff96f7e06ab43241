// What the methods of `Watcher` take and give. index.ts exports all of it, so it must keep working in every later release.

export type { AdmitReport, AdmitRequest } from './app/admission/admit.js';
export type { BreakersReport, ResetReport, ResetRequest } from './app/admission/breakers.js';
export type { ReplayOptions, ReplayReport } from './app/admission/replay.js';
export type { StatsOptions, StatsReport } from './app/admission/stats.js';
export type { CleanOptions, CleanReport } from './app/branch/clean.js';
export type { DiffOptions, DiffReport } from './app/branch/diff.js';
export type { Progress } from './app/context.js';
export type { AdjudicateOptions, AdjudicateReport } from './app/gate/adjudicate.js';
export type { VerifyOptions, VerifyReport } from './app/gate/verify.js';
export type { DoctorOptions, DoctorReport } from './app/ledger/doctor.js';
export type { ImportReport, ImportSource } from './app/ledger/import.js';
export type { LogOptions } from './app/ledger/log.js';
export type { RunReport, RunRequest } from './app/run/run.js';
export type { StepReport, StepRequest } from './app/run/step.js';
export type { BriefingOptions } from './app/tasks/briefing.js';
export type { CloseOptions } from './app/tasks/close.js';
export type { RecordReport } from './app/tasks/dispatch.js';
export type { RecordRequest } from './app/tasks/record-request.js';
export type { ReopenOptions } from './app/tasks/reopen.js';
export type { StatusOptions } from './app/tasks/status.js';
export type { WaitOptions, WaitReport } from './app/tasks/wait.js';
export type { WriteReport } from './app/tasks/write-report.js';
export type { WatchNotice, WatchOptions } from './app/watch/watch.js';
export type { LedgerEvent } from './domain/ledger/events.js';
export type { Briefing } from './views/briefing.js';
export type { CompletionReport, Shell } from './views/completion-scripts.js';
export type { StatusReport } from './views/status-report.js';
