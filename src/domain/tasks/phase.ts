import { crashedEmptyHanded, isDetected } from '../detection/classify.js';
import type { Observation } from '../ledger/events.js';
import type { Task } from './task.js';

/** How a task stands for someone who waits for it. A stalled task may yet finish. */
export function outcomeOf(task: Task, seen: Observation): 'waiting' | 'ok' | 'failed' {
  if (task.closure) return ['failure', 'cancelled'].includes(task.closure.status) ? 'failed' : 'ok';
  if (seen.status_detected === 'failure' || crashedEmptyHanded(seen)) return 'failed';
  return isDetected(seen) || seen.crash ? 'ok' : 'waiting';
}
