// Whatever is exported here must keep working in every later release.

export type { BriefingOptions } from './app/briefing.js';
export type { CloseOptions } from './app/close.js';
export type { DoctorOptions, DoctorReport } from './app/doctor.js';
export type { AdjudicateOptions, AdjudicateReport } from './app/gate/adjudicate.js';
export type { VerifyOptions, VerifyReport } from './app/gate/verify.js';
export type { ImportReport, ImportSource } from './app/import.js';
export type { LogOptions } from './app/log.js';
export type { RecordRequest } from './app/record.js';
export type { ReopenOptions } from './app/reopen.js';
export type { RunReport, RunRequest } from './app/run/run.js';
export type { StatusOptions } from './app/status.js';
export type { StepReport, StepRequest } from './app/step.js';
export type { WaitOptions, WaitReport } from './app/wait.js';
export type { WatchNotice, WatchOptions } from './app/watch/watch.js';
export type { WriteReport } from './app/write-report.js';
export { type ErrorCode, WatcherError } from './domain/errors.js';
export type { CloseStatus, DetectedStatus, LedgerEvent, Verdict } from './domain/events.js';
export { reportTemplate } from './domain/gate/template.js';
export { openWatcher } from './open.js';
export type { Briefing } from './views/briefing.js';
export type { StatusReport } from './views/status-report.js';
export type { TaskStatus } from './views/task-status.js';
export type { OpenOptions, Watcher } from './watcher.js';
