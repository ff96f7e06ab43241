import type { Draft, EventOf, LedgerEvent } from '../../domain/ledger/events.js';

type ObserveDraft = Draft<EventOf<'observe' | 'commits'>>;

/**
 * Keeps a watcher from repeating its last observation of a task. Two workspaces under one host name see different
 * files, and their watchers would otherwise correct each other for ever.
 */
export class WatcherConflicts {
  readonly #lastWritten = new Map<string, { observe?: string; commits?: string }>();
  readonly #contested = new Set<string>();

  unsaid(observations: readonly ObserveDraft[]): ObserveDraft[] {
    return observations.filter((observation) => {
      const isRepeat =
        this.#lastWritten.get(observation.task_id)?.[observation.type] === contentOf(observation);
      if (isRepeat) this.#contested.add(observation.task_id);
      return !isRepeat;
    });
  }

  noteWritten(events: readonly LedgerEvent[]): void {
    for (const event of events)
      if (isObservation(event))
        this.#lastWritten.set(event.task_id, {
          ...this.#lastWritten.get(event.task_id),
          [event.type]: contentOf(event),
        });
  }

  /** After any other event of a task, such as a reopen, the same observation may be news again. */
  noteRead(event: LedgerEvent): void {
    if (isObservation(event) || !('task_id' in event)) return;
    this.#lastWritten.delete(event.task_id);
    this.#contested.delete(event.task_id);
  }

  warnings(): string[] {
    const [id] = this.#contested;
    if (id === undefined) return [];
    return [`another watch sees other files for "${id}"; give each workspace its own WATCHER_HOST`];
  }
}

function isObservation(event: LedgerEvent): event is EventOf<'observe' | 'commits'> {
  return event.type === 'observe' || event.type === 'commits';
}

function contentOf(event: ObserveDraft): string {
  return JSON.stringify([
    event.attempt,
    event.type === 'observe' ? [event.seen, event.bulletin] : event.work,
  ]);
}
