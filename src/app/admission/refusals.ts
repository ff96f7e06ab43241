import { appendFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Admission } from '../../domain/admission/answer.js';
import { type Refusal, refusalSchema, withRepeatsJoined } from '../../domain/admission/refusals.js';
import { LIMITS } from '../../domain/limits.js';
import { despiteFailure, orUndefined } from '../../system/debug.js';
import { readText } from '../../system/files/read.js';
import { repositoryAround } from '../../system/git/checkout.js';
import { randomId } from '../../system/ids.js';
import { prepareLocalFolder } from '../../system/workspace/prepare-workspace.js';
import type { Workspace } from '../../system/workspace/workspace.js';
import type { RefusedDispatch } from '../../views/digest.js';
import { shorten } from '../../views/text.js';
import type { Context } from '../context.js';

// A refusal decides nothing, so it is no event. The host notes it in a file, for the digest.

export interface RefusedRequest {
  task_id: string;
  agent?: string;
  team?: string;
  title?: string;
  dir?: string;
}

const TITLE_CHARS = 200;
/** Room for the most refusals that are kept, each with the longest names. */
const READ_BYTES = 16 * LIMITS.refusalsBytes;

/** It never throws: the caller is to hear of the refusal, not of a full disk. */
export async function noteRefusal(
  context: Context,
  request: RefusedRequest,
  { blocks, retry_at }: Admission,
): Promise<void> {
  const { workspace, options, paths } = context;
  const task_id = request.task_id.normalize('NFC');
  const known = await context.ledger.view((state) => state.task(task_id)?.assignment).catch(() => undefined);
  despiteFailure('noting a refusal', () => {
    const at = context.env.now();
    const title = request.title || known?.title;
    const repo =
      request.dir === undefined && known?.repo !== undefined
        ? paths.absolute(known.repo)
        : repositoryAround(resolve(options.cwd, request.dir ?? '.'));
    prepareLocalFolder(workspace);
    const file = fileIn(workspace);
    append(file, [
      {
        task_id,
        agent: request.agent || known?.agent || null,
        team: request.team || known?.team || null,
        repo: repo ?? null,
        title: title ? shorten(context.secrets.of().mask(title), TITLE_CHARS) : null,
        rules: blocks.map(({ rule }) => rule),
        message: blocks.map(({ message }) => message).join('. '),
        retry_at,
        times: 1,
        first_at: at,
        at,
      },
    ]);
    if (statSync(file).size > LIMITS.refusalsBytes) shrink(file);
  });
}

export interface Refusals {
  /** The latest first. */
  readonly refused: RefusedDispatch[];
  readonly warnings: string[];
}

export async function refusedSince(context: Context, since: string): Promise<Refusals> {
  const file = fileIn(context.workspace);
  const { text, problem } = readText(file, READ_BYTES) ?? {};
  const refusals = withRepeatsJoined(parse(text).filter(({ at }) => at >= since)).reverse();
  const refused = await context.view((state) =>
    refusals.map((refusal) => {
      const task = state.task(refusal.task_id);
      return { ...refusal, admitted_later: !!task && !task.worker.waiting && task.worker.since > refusal.at };
    }),
  );
  return { refused, warnings: problem ? [`${file} ${problem}, so no refusal is listed; delete it`] : [] };
}

function fileIn({ localDir }: Workspace): string {
  return join(localDir, 'refusals.jsonl');
}

/** With one write, so that it needs no lock. The first line break ends a line that a crash has left unfinished. */
function append(file: string, refusals: readonly Refusal[]): void {
  appendFileSync(file, `\n${refusals.map((refusal) => `${JSON.stringify(refusal)}\n`).join('')}`);
}

/** The file is taken away first, so that what others note meanwhile goes to a new one. */
function shrink(file: string): void {
  const taken = `${file}.${randomId()}`;
  renameSync(file, taken);
  const { text } = readText(taken, READ_BYTES) ?? {};
  rmSync(taken);
  append(file, withRepeatsJoined(parse(text)).slice(-LIMITS.refusals));
}

function parse(text = ''): Refusal[] {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return lines.flatMap((line) => orUndefined(() => refusalSchema.parse(JSON.parse(line))) ?? []);
}
