import { existsSync } from 'node:fs';
import { readSignals } from '../../domain/detection/file-signals.js';
import { otherHostOf } from '../../domain/hosts/hosts.js';
import type { Signal } from '../../domain/ledger/vocabulary.js';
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
import { Excerpts, endOf, type Reader, startOf } from './excerpts.js';

const MOST_BYTES = { result: 256 * 1024, check: 32 * 1024, crash: 16 * 1024 };
const LOG_LINES = 200;

type Contents = Omit<Dossier, 'children' | 'delegate'>;

export async function dossierOf(context: Context, id: string, paths: readonly string[]): Promise<Dossier> {
  const task = await context.view((state) => requireTask(state, id));
  const contents = otherHostOf(task, context.env.host)
    ? { missingPaths: [] }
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
  const { signals } = readSignals(task, context.env.factsOf(task));
  const marker = async (signal: Signal, maxBytes: number): Promise<Excerpt | undefined> => {
    const file = signals.get(signal);
    return file && excerpts.read(context.paths.absolute(file.path), startOf(maxBytes));
  };
  // Where this workspace keeps them, whatever path the ledger has.
  const logs = logPathsOf(context.workspace, task.id);
  return {
    result: await marker(signals.has('result') ? 'result' : 'broken_result', MOST_BYTES.result),
    crash: signals.has('crash') ? reasonIn(await marker('crash', MOST_BYTES.crash)) : undefined,
    log: await excerpts.read(logs.worker, tailOf(context, task)),
    checkLog: await excerpts.read(logs.check, endOf(MOST_BYTES.check)),
    missingPaths: paths.filter((path) => !existsSync(context.paths.absolute(path))),
  };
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
