import { summaryOf } from '../../domain/detection/summary.js';
import type { Usage, WorkerRun } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import type { ClientError } from '../../domain/run/client-errors.js';
import { type Verification, verificationAfter } from '../../domain/run/verification.js';
import type { SessionTotals } from '../../domain/tasks/usage.js';
import type { ClientSession } from '../command-line.js';
import { type Fields, text } from './fields.js';
import type { Spending } from './spending.js';

/** A client's names for the tools that matter to us. */
export interface ToolNames {
  readonly shell: readonly string[];
  readonly write: readonly string[];
}

export interface ToolCall {
  readonly name: string;
  readonly kind: 'shell' | 'write' | 'other';
  readonly command?: string;
  /** It was left to run on, so its result says nothing of how it ended. */
  readonly inBackground?: boolean;
  readonly paths?: readonly string[];
  /** What a tool of another kind was used on. */
  readonly subject?: string;
}

export interface ToolResult {
  readonly output?: string;
  readonly exitCode?: number;
  /** Undefined if the client does not tell. */
  readonly isError?: boolean;
  readonly wasRefused?: boolean;
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update) File|Move to): (.+)$/gm;

/** The clients name their tools differently, but agree well enough on the arguments. */
export function toolCall(names: ToolNames, tool: unknown, input: Fields = {}): ToolCall {
  const name = text(tool) ?? 'a tool';
  if (names.shell.includes(name)) {
    const inBackground = input.run_in_background === true || input.is_background === true;
    return { name, kind: 'shell', command: text(input.command), inBackground };
  }
  const path = text(input.file_path ?? input.filePath ?? input.path ?? input.notebook_path);
  if (!names.write.includes(name) || input.command === 'view') {
    const subject = text(input.pattern ?? input.query ?? input.url ?? path ?? input.description);
    return { name, kind: 'other', subject };
  }
  const patch = text(input.patchText ?? input.input) ?? '';
  const paths = path ? [path] : [...patch.matchAll(PATCHED_FILE)].flatMap(([, file]) => file ?? []);
  return { name, kind: 'write', paths };
}

const MAX_OPEN_CALLS = 200;
const MAX_DENIALS = 20;
const OUTPUT_TAIL_CHARS = 65_536;
const SHOWN_COMMAND_CHARS = 1000;
/** A rough guess will do: a wrong match only spares a worker the failure of having written nothing. */
const WRITES_BY_SHELL =
  /(?<![\d&=-])>>? *(?!\/dev\/)[\w./"'$~]|\b(tee|sed -i|git (commit|apply)|apply_patch|write_text)\b/;

/** Is told of each step as it is read, which a transcript does not keep. */
export interface Onlooker {
  /** Any piece of a message. */
  saying(text: string): void;
  began(call: ToolCall): void;
  used(call: ToolCall, result: ToolResult): void;
}

/** What a client has told of its run so far, in terms that do not depend on the client, and in bounded memory. */
export class Transcript {
  session: string | undefined;
  /** The name of a worktree that the client has made for itself. */
  worktree: string | undefined;
  /** Its final message, or the latest that may turn out to be that. */
  answer: string | undefined;
  /** It has printed the event that ends a run. */
  hasEnded = false;
  error: ClientError | undefined;
  /** An error that it may get over. It counts only if the run gives no answer. */
  trouble: ClientError | undefined;
  /** It has failed after its answer, in a turn that does not count. That explains an exit code of 1. */
  hasFailedLate = false;
  commands = 0;
  /** It changed files, whether or not it named them. */
  hasWritten = false;
  /** Some command of its own ran, or may have. */
  hasRunCommands = false;

  readonly client: string;
  readonly spending: Spending;
  readonly onlooker: Onlooker | undefined;
  readonly #calls = new Map<unknown, ToolCall>();
  readonly #files = new Set<string>();
  readonly #denials = new Map<string, ToolCall['kind']>();
  #verification: Verification | undefined;

  constructor(client: string, spending: Spending, onlooker?: Onlooker) {
    this.client = client;
    this.spending = spending;
    this.onlooker = onlooker;
  }

  get clientSession(): ClientSession | undefined {
    const { client, session: id, worktree } = this;
    return id === undefined ? undefined : { client, id, worktree };
  }

  /** A whole message, whether or not it is the answer. */
  said(message: string | undefined): void {
    if (this.onlooker && message?.trim()) this.onlooker.saying(`${message.trim()}\n`);
  }

  spent(usage: Usage): void {
    this.spending.add(usage);
  }

  spentInSession(report: SessionTotals): void {
    this.spending.addTotals(this.clientSession, report);
  }

  /** It has begun a further turn or step, so an earlier end was not the last. */
  goOn(): void {
    this.hasEnded = false;
    this.error = undefined;
  }

  end(error?: ClientError): void {
    this.hasEnded = true;
    this.error = error;
  }

  /** For a client that tells a tool's result in a later event. */
  called(id: unknown, call: ToolCall): void {
    this.onlooker?.began(call);
    this.#calls.set(id, call);
    if (this.#calls.size > MAX_OPEN_CALLS) this.#calls.delete(this.#calls.keys().next().value);
  }

  returned(id: unknown, result: ToolResult): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (call) this.used(call, result);
  }

  used(call: ToolCall, result: ToolResult): void {
    this.onlooker?.used(call, result);
    this.trouble = undefined;
    if (result.wasRefused) this.refused(call);
    else if (call.kind === 'shell') this.#ran(call, result);
    else if (call.kind === 'write' && !result.isError) this.#wrote(call.paths ?? []);
  }

  refused({ name, kind }: ToolCall): void {
    if (this.#denials.size < MAX_DENIALS) this.#denials.set(shown(name), kind);
  }

  /** A refused command counts too if none ran, since a shell is another way to write. */
  wasRefusedWrites(): boolean {
    const kinds = [...this.#denials.values()];
    return kinds.includes('write') || (kinds.includes('shell') && !this.hasRunCommands);
  }

  /** For the ledger. */
  asWorkerRun(answer: string | undefined): WorkerRun {
    const { client, session } = this;
    const { usage } = this.spending;
    const verification = this.#verification;
    return {
      client,
      session: session && shown(session),
      usage: usage && { ...usage, model: usage.model && shown(usage.model) },
      summary: summaryOf(answer),
      files: [...this.#files],
      commands: this.commands,
      denials: [...this.#denials.keys()],
      verification: verification && {
        ...verification,
        command: shown(verification.command, SHOWN_COMMAND_CHARS),
        detail: verification.detail && shown(verification.detail),
      },
    };
  }

  #ran({ command = '', inBackground }: ToolCall, { output = '', exitCode, isError }: ToolResult): void {
    this.commands++;
    this.hasRunCommands = true;
    this.hasWritten ||= !exitCode && !isError && WRITES_BY_SHELL.test(command);
    const ending = inBackground ? {} : { exitCode, isError };
    const run = { command, ...ending, output: output.slice(-OUTPUT_TAIL_CHARS) };
    this.#verification = verificationAfter(this.#verification, run);
  }

  #wrote(paths: readonly string[]): void {
    this.hasWritten = true;
    for (const path of paths) {
      if (this.#files.size < LIMITS.clientFiles && path.length <= LIMITS.nameChars) this.#files.add(path);
    }
  }
}

function shown(text: string, maxChars: number = LIMITS.nameChars): string {
  return text.slice(0, maxChars);
}
