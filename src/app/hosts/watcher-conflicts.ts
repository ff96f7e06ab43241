import type { Draft, EventOf, LedgerEvent } from '../../domain/ledger/events.js';

type ObserveDraft = Draft<EventOf<'observe'>>;

/**
 * Keeps a watcher from repeating its last observation of a task. Two workspaces under one host name see different
 * files, and their watchers would otherwise correct each other for ever.
 */
export class WatcherConflicts {
  readonly #lastWritten = new Map<string, string>();
  readonly #contested = new Set<string>();

  unsaid(observations: readonly ObserveDraft[]): ObserveDraft[] {
    return observations.filter((observation) => {
      const isRepeat = this.#lastWritten.get(observation.task_id) === contentOf(observation);
      if (isRepeat) this.#contested.add(observation.task_id);
      return !isRepeat;
    });
  }

  noteWritten(events: readonly LedgerEvent[]): void {
    for (const event of events)
      if (event.type === 'observe') this.#lastWritten.set(event.task_id, contentOf(event));
  }

  /** After a decision about a task, the same observation may be news again. */
  noteRead(event: LedgerEvent): void {
    if (event.type === 'observe' || !('task_id' in event)) return;
    this.#lastWritten.delete(event.task_id);
    this.#contested.delete(event.task_id);
  }

  warnings(): string[] {
    const [id] = this.#contested;
    if (id === undefined) return [];
    return [`another watch sees other files for "${id}"; give each workspace its own WATCHER_HOST`];
  }
}

function contentOf({ attempt, seen, bulletin, work }: ObserveDraft): string {
  return JSON.stringify([attempt, seen, bulletin, work]);
}
