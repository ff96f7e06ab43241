import { existsSync, statSync } from 'node:fs';
import { isPresent } from '../../domain/detection/facts.js';
import { readSignals } from '../../domain/detection/file-signals.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { Signal } from '../../domain/ledger/vocabulary.js';
import { LIMITS } from '../../domain/limits.js';
import { fieldsOf } from '../../domain/report/labels.js';
import { readReport } from '../../domain/report/read-report.js';
import { EMPTY_REPORT } from '../../domain/report/report.js';
import { type LedgerState, requireTask } from '../../domain/state/state.js';
import type { Task } from '../../domain/tasks/task.js';
import { orUndefined } from '../../system/debug.js';
import { logPathsOf } from '../../system/workspace/workspace.js';
import type { Dossier, Excerpt } from '../../views/dossier.js';
import type { Context } from '../context.js';
import { handoffOf } from '../gate/investigate.js';
import { statusesOf, statusOf } from '../tasks/statuses.js';
import { tail } from '../watch/tail.js';
import { Excerpts, type Reader, startOf } from './excerpts.js';

const MOST_BYTES = { result: 256 * 1024, check: 32 * 1024, crash: 16 * 1024 };
const DELIVERABLES = { count: 10, chars: 2000 };
const LOG_LINES = 200;

type Contents = Omit<Dossier, 'children' | 'delegate'>;

export async function dossierOf(context: Context, id: string, paths: readonly string[]): Promise<Dossier> {
  const task = await context.view((state) => requireTask(state, id));
  const contents = otherHostOf(task, context.env.host)
    ? { deliverables: [], missingPaths: [] }
    : await contentsOf(context, task, paths);
  return context.view((state) => {
    const delegate = delegateOf(state, task, contents);
    return {
      ...contents,
      children: statusesOf(context, state.childrenOf(task.id)),
      delegate: delegate && statusOf(context, delegate),
    };
  });
}

async function contentsOf(context: Context, task: Task, paths: readonly string[]): Promise<Contents> {
  const excerpts = new Excerpts(context, task);
  const facts = context.env.factsOf(task);
  const { signals, stalePaths } = readSignals(task, facts);
  const marker = async (signal: Signal, maxBytes: number): Promise<Excerpt | undefined> => {
    const file = signals.get(signal);
    return file && excerpts.read(context.paths.absolute(file.path), startOf(maxBytes));
  };
  const deliverables = facts.files
    .filter(isPresent)
    .filter(({ role, path }) => role === 'artifact' && !stalePaths.includes(path))
    .slice(0, DELIVERABLES.count)
    .map(async ({ path, size }) => {
      const excerpt = await excerpts.read(context.paths.absolute(path), startOf(MOST_BYTES.result));
      return { path, bytes: size, start: firstWordsOf(excerpt) };
    });
  // Where this workspace keeps them, whatever path the ledger has.
  const logs = logPathsOf(context.workspace, task.id);
  return {
    result: await marker(signals.has('result') ? 'result' : 'broken_result', MOST_BYTES.result),
    crash: signals.has('crash') ? reasonIn(await marker('crash', MOST_BYTES.crash)) : undefined,
    log: await excerpts.read(logs.worker, tailOf(context, task)),
    checkLog: await checksSince(task.worker.since, logs.check, excerpts),
    deliverables: await Promise.all(deliverables),
    missingPaths: paths.filter((path) => !existsSync(context.paths.absolute(path))),
  };
}

function firstWordsOf(excerpt: Excerpt = { problem: 'is gone' }): Excerpt {
  if ('problem' in excerpt) return excerpt;
  const { text } = excerpt;
  if (text.includes('\0')) return { problem: 'is not text' };
  return { text: text.slice(0, DELIVERABLES.chars), isCut: text.length > DELIVERABLES.chars };
}

/** The log has every attempt's checks, and an earlier one's green must not stand beside this one's work. */
async function checksSince(since: string, path: string, excerpts: Excerpts): Promise<Excerpt | undefined> {
  const log = await excerpts.read(path, startOf(LIMITS.logBytes));
  if (!log || 'problem' in log) return log;
  const starts = [...log.text.matchAll(/^\[watcher: .* started at (\S+) in /gm)];
  const first = starts.find(([, at = '']) => at >= since);
  // A long run may have pushed its own heading out of the log.
  const isOurs = first || (starts.length === 0 && statSync(path).mtimeMs >= Date.parse(since));
  if (!isOurs) return undefined;
  const text = log.text.slice(first?.index);
  return { text: text.slice(-MOST_BYTES.check), isCut: text.length > MOST_BYTES.check };
}

function tailOf(context: Context, task: Task): Reader {
  return async () => {
    const lines: string[] = [];
    for await (const { text } of tail(context, task.id, { last: LOG_LINES + 1 })) lines.push(text);
    return { text: lines.slice(-LOG_LINES).join('\n'), isCut: lines.length > LOG_LINES };
  };
}

/** A marker that `run` did not write may be plain text, or have other fields. */
function reasonIn(marker: Excerpt | undefined): string {
  const text = marker && 'text' in marker ? marker.text.trim() : '';
  const { reason } = fieldsOf(orUndefined(() => JSON.parse(text)));
  if (typeof reason === 'string') return reason;
  return text === '' || text === '{}' ? 'its crash marker gives no reason' : text;
}

/** The task that its report hands the work to. One that was closed as delegated may have only a child to go by. */
function delegateOf(state: LedgerState, task: Task, { result }: Contents): Task | undefined {
  const report = readReport(result && 'text' in result ? result.text : '');
  const { handoffTarget, child } = handoffOf(state, task, 'problem' in report ? EMPTY_REPORT : report);
  const id = handoffTarget ?? (task.closure?.status === 'delegated' ? child : undefined);
  return id === undefined ? undefined : state.task(id);
}
