import { StringDecoder } from 'node:string_decoder';
import type { WorkerRun } from '../../domain/ledger/events.js';
import { failureFrom } from '../../domain/run/client-errors.js';
import type { Clock } from '../../domain/run/reset-time.js';
import {
  type Failure,
  type HeadlessOutcome,
  lastLines,
  type WorkerEnding,
} from '../../domain/run/run-ending.js';
import { claude } from '../adapters/claude.js';
import { codex } from '../adapters/codex.js';
import { copilot } from '../adapters/copilot.js';
import { gemini } from '../adapters/gemini.js';
import { opencode } from '../adapters/opencode.js';
import { pi } from '../adapters/pi.js';
import { qwen } from '../adapters/qwen.js';
import type { WorkerClient } from '../client.js';
import type { Fields } from './fields.js';
import { JsonObjects } from './json-objects.js';
import { Transcript } from './transcript.js';

/** Qwen Code comes before Claude Code, whose format it has adopted. */
const WORKER_CLIENTS: Record<string, WorkerClient> = { qwen, claude, codex, gemini, copilot, opencode, pi };

type Stream = 'stdout' | 'stderr';

interface Reading {
  readonly name: string;
  readonly client: WorkerClient;
  readonly transcript: Transcript;
  read(event: Fields): void;
}

/**
 * Reads a worker's output as it passes. A client is known by the shape of its output, not by the command's name, so a
 * wrapper script makes no difference.
 */
export class ClientOutput {
  readonly #streams = { stdout: this.#listenTo('stdout'), stderr: this.#listenTo('stderr') };
  #reading: Reading | undefined;

  push(chunk: Buffer, stream: Stream): void {
    this.#streams[stream](chunk);
  }

  /** Both are undefined if the worker was no agent client. One that printed plain text can only have an error. */
  finish(ending: WorkerEnding, clock: Clock): { outcome?: HeadlessOutcome; worker?: WorkerRun } {
    const plainError = plainErrorOf(ending, clock);
    if (!this.#reading) return plainError ? { outcome: { error: plainError } } : {};

    const { name, client, transcript } = this.#reading;
    const { hasEnded, hasWritten } = transcript;
    const message = (hasEnded && !transcript.error && transcript.answer?.trim()) || undefined;
    // A worker that we ended had not given up on its trouble.
    const hasGivenUp = !message && ending.end.kind === 'exited';
    const error = transcript.error ?? (hasGivenUp ? transcript.trouble : undefined);
    const worker = transcript.asRunOf(name, message);
    const outcome = {
      message,
      error: error ? failureFrom(client.title, error, clock) : plainError,
      stream: {
        title: client.title,
        hasEnded,
        hasWritten,
        refused: transcript.wasRefusedWrites() ? worker.denials : [],
      },
    };
    return { outcome, worker };
  }

  #listenTo(stream: Stream): (chunk: Buffer) => void {
    const decoder = new StringDecoder();
    const objects = new JsonObjects((event) => this.#read(event, stream));
    return (chunk) => objects.push(decoder.write(chunk));
  }

  #read(event: Fields, stream: Stream): void {
    const isItsOwn = ({ output }: WorkerClient): boolean =>
      (stream === 'stdout' || output.endsOnStderr === true) && output.recognises(event);
    const current = this.#reading;
    // A wrapper may fall back on another client after one has failed.
    if (!current || (current.transcript.error && !isItsOwn(current.client))) {
      const found = Object.entries(WORKER_CLIENTS).find(([, client]) => isItsOwn(client));
      if (found) this.#reading = startReading(...found);
    }
    if (this.#reading && (stream === 'stdout' || isItsOwn(this.#reading.client))) this.#reading.read(event);
  }
}

function startReading(name: string, client: WorkerClient): Reading {
  const transcript = new Transcript();
  return { name, client, transcript, read: client.output.reader(transcript) };
}

/** Only a client's very own sentences count here. In other output, "rate limit" or "429" could mean anything. */
function plainErrorOf({ end, stdout, stderr }: WorkerEnding, clock: Clock): Failure | undefined {
  if (end.kind !== 'exited' || end.exitCode === 0) return undefined;
  const lines = [...lastLines(stdout), ...lastLines(stderr)];
  for (const { title, output } of Object.values(WORKER_CLIENTS)) {
    const text = lines.findLast((line) => output.plainError?.test(line));
    if (text) return failureFrom(title, { text }, clock);
  }
  return undefined;
}
