import type { RecordCommand } from '../../domain/attempts/decide-attempt.js';
import { causeOf } from '../../domain/errors.js';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { despiteFailure } from '../../system/debug.js';
import { stateFolder } from '../../system/files/write.js';
import { randomId } from '../../system/ids.js';
import { identifyProcess } from '../../system/processes/process.js';
import {
  hasProcesses,
  type RunRecord,
  type RunRecords,
  tidyRunRecords,
} from '../../system/workspace/run-records.js';
import type { RunLimits } from './options.js';

/** The reason with which `cancel` stops a run. */
export const CANCELLED = 'cancelled';

const CANCEL_POLL_MS = 200;

/** Keeps the host's record of the run that this process supervises, and listens for `cancel`. */
export class OwnRecord {
  /** Why it could not be kept. The run goes on without it. */
  problem: string | undefined;
  readonly #records: RunRecords;
  readonly #cancel = new AbortController();
  #listener: NodeJS.Timeout | undefined;
  #record: RunRecord;

  constructor(
    records: RunRecords,
    what: Omit<RunRecord, 'id' | 'supervisor' | 'limits'> & { limits: RunLimits },
  ) {
    this.#records = records;
    this.#record = {
      ...what,
      limits: { ...what.limits },
      id: randomId(),
      supervisor: identifyProcess(process.pid),
    };
    this.update({});
  }

  get current(): RunRecord {
    return this.#record;
  }

  /** The fields by which a dispatch names this run. */
  get inLedger(): Pick<RecordCommand, 'supervisor' | 'run_id' | 'verify'> {
    const { supervisor, id, limits } = this.#record;
    return { supervisor, run_id: id, verify: limits.verify === true || undefined };
  }

  /** The dispatch by which this run admits or resumes its own task. */
  dispatchOf({ id, attempt }: Task): RecordCommand {
    return { task_id: id, ...this.inLedger, ran_in: attempt.ranIn };
  }

  get cancelled(): AbortSignal {
    return this.#cancel.signal;
  }

  isCancelled(): boolean {
    if (this.#records.isCancelled(this.#record)) this.#cancel.abort(CANCELLED);
    return this.#cancel.signal.aborted;
  }

  update(changes: Partial<RunRecord>): void {
    this.#record = { ...this.#record, ...changes };
    clearInterval(this.#listener);
    // A waiter hears of a cancellation from the ledger.
    if (this.#record.stage !== 'waiting')
      this.#listener = setInterval(() => this.isCancelled(), CANCEL_POLL_MS).unref();
    try {
      this.#records.save(this.#record);
    } catch (error) {
      this.problem = `cannot keep a record of the run in ${stateFolder('runs')} (${causeOf(error)}), so \`cancel\` and \`retry\` will not know it; set XDG_STATE_HOME to a folder of your own`;
    }
  }

  noteLeft(processes: readonly RecordedProcess[]): void {
    if (processes.length > 0) this.update({ left: [...(this.#record.left ?? []), ...processes] });
  }

  /** Returns the path of the file that holds it. */
  keepFeedback(text: string | undefined): string | undefined {
    return (
      text &&
      despiteFailure('keeping the feedback', () => this.#records.saveFeedback(this.#record, `${text}\n`))
    );
  }

  /** Once the ledger names this run, the task's others are of use only while `cancel` has something to end. */
  supersedeOthers(): void {
    despiteFailure('tidying the records of runs', () => {
      const finished = this.#records.all().filter((other) => !hasProcesses(other));
      for (const other of finished) this.#records.remove(other);
      tidyRunRecords();
    });
  }

  /** A run that was refused leaves no record. */
  close(): void {
    clearInterval(this.#listener);
    if (this.#record.stage === 'interrupted') return;
    const wasRefused = this.#record.attempt === undefined && !this.#record.worker;
    despiteFailure('closing the record of a run', () =>
      wasRefused ? this.#records.remove(this.#record) : this.#records.markOver(this.#record),
    );
  }
}
