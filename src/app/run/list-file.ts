import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { nameKey } from '../../domain/input/names.js';
import { whyNotJson } from '../../domain/input/unreadable.js';
import { LIMITS } from '../../domain/limits.js';
import { numberedLines } from '../../system/files/text-lines.js';
import type { ImportSource } from '../ledger/import.js';

/** A task of a list. */
export interface ListLine {
  /** How a message about it begins, as "tasks.txt line 3: ". */
  readonly where: string;
  readonly task_id: string;
  readonly prompt: string;
  /** What a JSON line says besides. */
  readonly options: Record<string, unknown>;
}

const lineSchema = z.looseObject(
  {
    task_id: field.taskId,
    prompt: z.string(field.expecting('a prompt, as text')).check(
      z.trim(),
      z.minLength(1, 'missing; a line is an id, and then its prompt'),
      z.refine(
        (text) => !text.startsWith('-'),
        'starts with a dash, and could be taken for a flag; reword it',
      ),
      z.refine((text) => !text.includes('\0'), 'has a NUL character; save the list as UTF-8 text'),
      z.refine(
        (text) => Buffer.byteLength(text) <= LIMITS.promptBytes,
        `longer than the limit of ${LIMITS.promptBytes} bytes; put it in a file, and name that`,
      ),
    ),
  },
  field.anObject,
);

/** Reads lines of `ID PROMPT`, or of JSON, and throws at the first that is bad. */
export async function readList(source: ImportSource, cwd: string): Promise<ListLine[]> {
  const name = typeof source === 'string' ? source : 'the list';
  const chunks = typeof source === 'string' ? createReadStream(resolve(cwd, source)) : source;
  const lines: ListLine[] = [];
  const numbersOfIds = new Map<string, number>();
  let isJson = /\.(jsonl|ndjson|json)$/i.test(name);
  for await (const some of numberedLines(chunks, name)) {
    for (const { text, number } of some) {
      const where = `${name} line ${number}: `;
      if (text.includes('\r'))
        refuse(`${where}it has line breaks that are a bare CR; save it with LF or CRLF`);
      if (text.startsWith('#')) continue;
      isJson ||= lines.length === 0 && text.startsWith('{');
      const { task_id, prompt, ...options } = field.validate(
        lineSchema,
        isJson ? jsonIn(text, where) : wordsIn(text),
        where,
      );
      const first = numbersOfIds.get(nameKey(task_id));
      if (first) refuse(`${where}the id "${task_id}" is on line ${first} too; give each task its own`);
      numbersOfIds.set(nameKey(task_id), number);
      if (lines.push({ where, task_id, prompt, options }) > LIMITS.listedTasks)
        refuse(`${where}more than the limit of ${LIMITS.listedTasks} tasks; split the list`);
    }
  }
  if (lines.length === 0) refuse(`${name} has no task; write one a line, as an id and then its prompt`);
  return lines;
}

function wordsIn(text: string): object {
  const [task_id = ''] = text.split(/\s/, 1);
  return { task_id, prompt: text.slice(task_id.length) };
}

function jsonIn(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    refuse(`${where}it ${whyNotJson(text, error)}; write one JSON object a line`);
  }
}

function refuse(message: string): never {
  throw new WatcherError('bad_input', message);
}
