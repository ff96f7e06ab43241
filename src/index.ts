// Whatever is exported here must keep working in every later release.

export type { Hold } from './domain/admission/answer.js';
export { type ErrorCode, WatcherError } from './domain/errors.js';
export { reportTemplate } from './domain/gate/template.js';
export type { CloseStatus, DetectedStatus, Verdict } from './domain/ledger/vocabulary.js';
export { openWatcher } from './open.js';
export * from './public-types.js';
export type { TaskStatus } from './views/task-status.js';
export type { OpenOptions, Watcher } from './watcher.js';
