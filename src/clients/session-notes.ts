import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { usage } from '../domain/ledger/event-values.js';
import type { Usage } from '../domain/ledger/events.js';
import { NOTHING_SPENT } from '../domain/tasks/usage.js';
import { DAY_MS } from '../domain/time.js';
import { despiteFailure } from '../system/debug.js';
import { readJson } from '../system/files/read.js';
import { removeOldFiles, stateFolder, writePrivateFile } from '../system/files/write.js';
import { digest } from '../system/ids.js';
import type { RunRecord } from '../system/workspace/run-records.js';
import type { ClientSession } from './command-line.js';
import { continuesSession } from './with-feedback.js';

const KEPT_MS = 30 * DAY_MS;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

interface Note {
  readonly totals?: Usage;
  readonly worktree?: string;
}

/**
 * What this host remembers of the clients' sessions, as one run of a task sees it. The notes are apart from the run
 * records, because any later task may go on with a session.
 */
export class SessionNotes {
  readonly #taskId: string;
  readonly #run: Pick<RunRecord, 'command' | 'session'>;

  constructor(taskId: string, run: Pick<RunRecord, 'command' | 'session'>) {
    this.#taskId = taskId;
    this.#run = run;
  }

  /** The session that the run is to resume. */
  get resumed(): ClientSession | undefined {
    const { session } = this.#run;
    return session && { ...session, worktree: this.#read(session)?.worktree };
  }

  /** Undefined if the session began where we did not see it. */
  totalsBefore(session: ClientSession): Usage | undefined {
    const isOld = this.#run.session?.id === session.id || continuesSession(this.#run.command);
    return this.#read(session)?.totals ?? (isOld ? undefined : NOTHING_SPENT);
  }

  keep(session: ClientSession, totals: Usage | undefined): void {
    const path = this.#pathOf(session);
    const note: Note = { totals, worktree: session.worktree };
    despiteFailure("keeping a session's totals", () => {
      writePrivateFile(path, JSON.stringify(note));
      removeOldFiles(dirname(path), KEPT_MS);
    });
  }

  #read(session: ClientSession): Note | undefined {
    const schema = z.object({ totals: z.optional(usage), worktree: z.optional(z.string()) });
    return readJson(this.#pathOf(session), schema);
  }

  /** Only a UUID is sure to mean the same session in another task. */
  #pathOf({ client, id }: ClientSession): string {
    const key = [client, id, UUID.test(id) ? '' : this.#taskId];
    return join(stateFolder('sessions'), `${digest(JSON.stringify(key))}.json`);
  }
}
