import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Context } from '../app/context.js';
import { endSession, forget, isFirstCaller } from '../app/session/memory.js';
import { trackSubagent } from '../app/session/subagents.js';
import { pathsToWatch, tell, wake } from '../app/session/tell.js';
import { reportAsWorker } from '../app/session/worker-session.js';
import { type Client, PLAIN_REPLIES, type Replies, TURN_WAIT_SECONDS } from '../clients/client.js';
import { CLIENT_NAMES, CLIENTS, type HookCall, readHookCall } from '../clients/clients.js';
import { noteCall } from '../clients/last-call.js';
import { TRIAL_EVENT } from '../clients/payload.js';
import { programFor } from '../clients/settings/launcher.js';
import { messageOf } from '../domain/errors.js';
import { validate, wordOf } from '../domain/input/fields.js';
import { openContext } from '../open-context.js';
import { debug } from '../system/debug.js';
import { setInTurn } from '../system/session/call-files.js';
import {
  environmentNamesDatabase,
  findWorkspaceRoot,
  isFoundFrom,
  isWorkspace,
} from '../system/workspace/find-workspace.js';
import { withWorkspace } from '../views/next-command.js';
import { oneLine, shorten, withoutTags } from '../views/text.js';
import type { HookInput } from './start.js';

/** Time budgets for rebuilding a missing cache. Clients allow a hook 10 s, and Codex 3 s when a session ends. */
const REBUILD_MS = 4000;
const BRIEF_REBUILD_MS = 1200;
const MAX_ERROR_CHARS = 600;
const EXIT_WAKE = 2;

const FLAGS = {
  client: { type: 'string' },
  C: { type: 'string', short: 'C' },
  wired: { type: 'boolean' },
  plugin: { type: 'boolean' },
} as const;

interface Flags {
  C?: string;
  /** All the hooks of `hook install` are in place, so one may leave its work to another. */
  wired?: boolean;
  plugin?: boolean;
}

/**
 * `watcher hook run`. It never fails, because a client takes exit 2 as an order to discard the user's prompt;
 * only a wake-up uses that code. It runs at every prompt, so it does without commander.
 */
export async function runHook(input: HookInput): Promise<void> {
  try {
    const { values: flags } = parseArgs({ args: [...input.args], options: FLAGS, allowPositionals: true });
    const client = validate(wordOf(CLIENT_NAMES), flags.client, '--client: ');
    if (input.payload === undefined) throw new Error('no payload came');
    // A delegate that was started in the same project runs the same hooks, but has only its own task to mind.
    if (!process.env.WATCHER_TASK_ID || taskUnderTty())
      await answer(CLIENTS[client], readHookCall(client, JSON.parse(input.payload)), flags, input);
  } catch (error) {
    complain(error);
  }
}

/** The task for which `run --tty` started this client. A task that it hands on in turn has another id. */
function taskUnderTty(): { id: string; attempt: number } | undefined {
  const { WATCHER_TASK_ID: id, WATCHER_TTY: ofTerminal, WATCHER_ATTEMPT: attempt } = process.env;
  return id && id === ofTerminal ? { id, attempt: Number(attempt) } : undefined;
}

async function answer(
  { hooks }: Client,
  call: HookCall | undefined,
  { C, wired, plugin }: Flags,
  input: HookInput,
): Promise<void> {
  if (!call) return;
  const cwd = call.cwd && existsSync(call.cwd) ? call.cwd : process.cwd();
  const projectDir = hooks.projectVariable && process.env[hooks.projectVariable];
  const workspace = findWorkspace(C, cwd, projectDir);
  if (call.event === TRIAL_EVENT) return print({ workspace: workspace ?? null });
  if (workspace && call.caller) noteCall(workspace, call.caller);
  if (workspace === undefined || (!call.occasion && !call.turn && call.subagents.length === 0)) return;
  const program = isFoundFrom(cwd, workspace) ? programFor(cwd) : withWorkspace(programFor(cwd), workspace);
  const replies = { ...PLAIN_REPLIES, ...(wired ? hooks.wiredReplies : {}) };
  const briefs = call.occasion === 'start' || call.occasion === 'prompt';
  const leftToPrompt = call.occasion === 'start' && replies.briefsAt === 'prompt';
  try {
    const untilMs = Date.now() + (briefs ? REBUILD_MS : BRIEF_REBUILD_MS);
    const context = await openContext({ workspace, cwd }, untilMs);
    await context.outbox.tryToDeliver({ untilMs });
    const { session, turn } = call;
    if (!(await isFirstCaller(context.workspace, session, call.event, plugin ? 'plugin' : 'settings')))
      return;
    const asWorker = { session, event: turn, folder: projectDir || cwd, given: taskUnderTty() };
    if (await reportAsWorker(context, asWorker)) return;
    if (turn?.kind === 'ended') await endSession(context.workspace, session);
    await trackSubagents(context, call).catch(complain);
    if (leftToPrompt) forget(context.workspace, session);
    else await speak(context, call, program, replies, input);
  } catch (error) {
    if (leftToPrompt || !briefs || taskUnderTty()) throw error;
    debug('briefing the session', error);
    const cause = shorten(withoutTags(oneLine(messageOf(error))), MAX_ERROR_CHARS);
    addContext(
      call,
      `watcher: the ledger could not be read, so there may be open tasks that are not shown: ${cause}`,
    );
  }
}

async function trackSubagents(context: Context, { session, subagents }: HookCall): Promise<void> {
  if (!context.workspace.config.hooks.subagents) return;
  for (const event of subagents) await trackSubagent(context, session, event);
}

async function speak(
  context: Context,
  call: HookCall,
  program: string,
  { watchesFiles, holdsStopBy }: Replies,
  { identity, startedMs }: HookInput,
): Promise<void> {
  const { session, occasion } = call;
  if (occasion === undefined) return;
  if (occasion === 'rest') return setInTurn(context.workspace.root, session, false);
  if (occasion === 'wake') {
    const words = await wake(context, { session, program }, watchesFiles ? TURN_WAIT_SECONDS * 1000 : 0);
    if (words === '') return;
    process.exitCode = EXIT_WAKE;
    return writeLine(process.stderr, words);
  }
  const watchPaths =
    watchesFiles && occasion === 'start'
      ? await pathsToWatch(context).catch((error) => void debug('listing the paths to watch', error))
      : undefined;
  const news = await tell(context, { session, program }, occasion, { identity, startedMs });
  if (occasion !== 'stop' || holdsStopBy === 'context') addContext(call, news, watchPaths);
  else if (news !== '') print({ decision: 'block', reason: news });
}

/** Undefined outside a workspace, so that a hook in the user's settings leaves other projects alone. */
function findWorkspace(
  flag: string | undefined,
  cwd: string,
  projectDir: string | undefined,
): string | undefined {
  const named = flag ?? process.env.WATCHER_WORKSPACE;
  if (named) return existsSync(named) ? resolve(named) : undefined;
  // The agent may have changed to a folder outside its project.
  const roots = [cwd, projectDir || cwd].map(findWorkspaceRoot);
  // A database has tasks to tell of although nothing was ever recorded here.
  return roots.find(isWorkspace) ?? (environmentNamesDatabase() ? roots[1] : undefined);
}

/** Codex loses the whole output over one key that it does not know. */
function addContext({ event, wantsBareContext }: HookCall, news: string, watchPaths?: string[]): void {
  if (news === '' && !watchPaths) return;
  if (wantsBareContext) print({ additionalContext: news });
  else
    print({ hookSpecificOutput: { hookEventName: event, additionalContext: news || undefined, watchPaths } });
}

function print(output: object): void {
  writeLine(process.stdout, JSON.stringify(output));
}

/** A write error only means that the client has stopped listening. */
function writeLine(stream: NodeJS.WriteStream, line: string): void {
  stream.off('error', ignore).on('error', ignore).write(`${line}\n`);
}

function ignore(): void {}

function complain(error: unknown): void {
  writeLine(process.stderr, `watcher: hook: ${oneLine(messageOf(error))}`);
  debug('running the hook', error);
}
