import { StringDecoder } from 'node:string_decoder';
import type { WorkerRun } from '../../domain/ledger/events.js';
import { failureFrom } from '../../domain/run/client-errors.js';
import type { Clock } from '../../domain/run/reset-time.js';
import {
  causeOfExit,
  type Failure,
  type HeadlessOutcome,
  lastLines,
  type WorkerEnding,
} from '../../domain/run/run-ending.js';
import { CLIENTS } from '../clients.js';
import type { ClientSession } from '../command-line.js';
import type { SessionNotes } from '../session-notes.js';
import { ClientReader, type Stream } from './client-reader.js';
import { JsonObjects } from './json-objects.js';
import { Spending } from './spending.js';

/** Reads a worker's output as it passes, and says what it adds up to. */
export class ClientOutput {
  readonly #streams = { stdout: this.#listenTo('stdout'), stderr: this.#listenTo('stderr') };
  readonly #reader: ClientReader;
  readonly #notes: SessionNotes | undefined;

  #onSession: ((session: ClientSession) => void) | undefined;

  /** `onSession` is called once, as soon as the client has named its session. */
  constructor(notes?: SessionNotes, onSession?: (session: ClientSession) => void) {
    this.#onSession = onSession;
    this.#notes = notes;
    this.#reader = new ClientReader({ spending: new Spending(notes?.totalsBefore.bind(notes)) });
  }

  push(chunk: Buffer, stream: Stream): void {
    this.#streams[stream](chunk);
    const session = this.#onSession && this.#reader.reading?.transcript.clientSession;
    if (!session) return;
    // If this run is cut off, the next one of its session tells what both have cost.
    this.#notes?.keep(session, this.#notes.totalsBefore(session));
    this.#onSession?.(session);
    this.#onSession = undefined;
  }

  /** Both are undefined if the worker was no agent client. One that printed plain text can only have an error. */
  finish(ending: WorkerEnding, clock: Clock): { outcome?: HeadlessOutcome; worker?: WorkerRun } {
    const plainError = plainErrorOf(ending, clock);
    const { reading } = this.#reader;
    if (!reading) return plainError ? { outcome: { error: plainError } } : {};

    const { client, transcript } = reading;
    const { hasEnded, hasWritten, hasFailedLate, spending, clientSession } = transcript;
    const message = (hasEnded && !transcript.error && transcript.answer?.trim()) || undefined;
    // A worker that was ended had not given up on its trouble.
    const hasGivenUp = !message && ending.end.kind === 'exited' && !causeOfExit(ending.end.exitCode);
    const error = transcript.error ?? (hasGivenUp ? transcript.trouble : undefined);
    // No answer comes without tokens, so the provider has not counted them.
    if (message && spending.usage?.input_tokens === 0) spending.lacksSome();
    if (clientSession) this.#notes?.keep(clientSession, spending.totalsOf(clientSession));
    const worker = transcript.asWorkerRun(message);
    const outcome = {
      message,
      error: error ? failureFrom(client.title, error, clock) : plainError,
      stream: {
        title: client.title,
        hasEnded,
        hasWritten,
        hasFailedLate,
        refused: transcript.wasRefusedWrites() ? worker.denials : [],
      },
    };
    return { outcome, worker };
  }

  #listenTo(stream: Stream): (chunk: Buffer) => void {
    const decoder = new StringDecoder();
    const objects = new JsonObjects((event) => this.#reader.read(event, stream));
    return (chunk) => objects.push(decoder.write(chunk));
  }
}

/** Only a client's very own sentences count here. In other output, "rate limit" or "429" could mean anything. */
function plainErrorOf({ end, stdout, stderr }: WorkerEnding, clock: Clock): Failure | undefined {
  if (end.kind !== 'exited' || end.exitCode === 0) return undefined;
  const lines = [...lastLines(stdout), ...lastLines(stderr)];
  for (const { title, output } of Object.values(CLIENTS)) {
    const text = lines.findLast((line) => output.plainError?.test(line));
    if (text) return failureFrom(title, { text }, clock);
  }
  return undefined;
}
