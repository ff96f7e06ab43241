import * as z from 'zod/mini';
import { assert, type ErrorCode, WatcherError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { parseDurationMs, parseTime } from '../time.js';
import { parseTaskId, TASK_ID_RULE } from './names.js';

// The values that people type, whether as a flag, a library argument, a config key or an import line.

const SHOWN_CHARS = 60;

function show(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  const text = String(value);
  const short = text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text;
  return typeof value === 'string' ? JSON.stringify(short) : short;
}

export function expecting(what: string): { error: (issue: { input?: unknown }) => string } {
  return {
    error: ({ input }) => (input === undefined ? `missing; give ${what}` : `${show(input)} is not ${what}`),
  };
}

export const anObject = expecting('a JSON object');

/** Text that `parse` turns into a value, or into undefined if it is not `what`. */
function parsedText<Value>(
  what: string,
  parse: (text: string) => Value | undefined,
): z.ZodMiniType<Value, string> {
  const { error } = expecting(what);
  return z.pipe(
    z.string({ error }),
    z.transform((input: string, context) => {
      const value = parse(input);
      if (value === undefined) context.issues.push({ code: 'custom', input, message: error({ input }) });
      return value as Value;
    }),
  );
}

/** Blank counts as not given, as when a shell passes an unset variable. */
function optionalText(maxChars: number): z.ZodMiniType<string | undefined> & z.ZodMiniOptional {
  const tooLong = `longer than the limit of ${maxChars} characters; shorten it`;
  const text = z.string(expecting('text')).check(z.maxLength(maxChars, tooLong));
  return z.optional(
    z.pipe(
      z.nullable(text),
      z.transform((value) => value?.trim() || undefined),
    ),
  );
}

function pathList(noun: string, verb: string): z.ZodMiniArray<typeof path> {
  const tooMany = `more than ${LIMITS.expectedPaths} ${noun}; ${verb} their folder instead`;
  return z.array(path, expecting(`a list of ${noun}`)).check(z.maxLength(LIMITS.expectedPaths, tooMany));
}

export function wordOf<Word extends string>(
  words: readonly Word[],
  synonyms: ReadonlyMap<string, Word> = new Map(),
): z.ZodMiniType<Word, string> {
  return parsedText(`one of ${words.join(', ')}`, (text) => {
    const word = text.trim().toLowerCase().replace(/[ -]/g, '_');
    return words.find((known) => known === word) ?? synonyms.get(word);
  });
}

export function wholeNumber(min: number, max?: number): z.ZodMiniInt {
  const range = max === undefined ? `of ${min} or more` : `from ${min} to ${max}`;
  const error = expecting(`a whole number ${range}`);
  const number = z.int(error).check(z.gte(min, error));
  return max === undefined ? number : number.check(z.lte(max, error));
}

export function listener<Value>(): z.ZodMiniOptional<z.ZodMiniCustom<(value: Value) => void>> {
  return z.optional(
    z.custom<(value: Value) => void>((given) => typeof given === 'function', expecting('a function')),
  );
}

export const taskId = parsedText(`a task id (${TASK_ID_RULE})`, parseTaskId);
export const time = parsedText('an ISO 8601 time such as 2026-01-05T09:00:00Z', parseTime);
/** An optional time, which the library's callers may give as a Date. */
export const moment = z.optional(
  z.pipe(
    z.transform((value: unknown) => (value instanceof Date ? (value.toJSON() ?? String(value)) : value)),
    time,
  ),
);
export const taskIds = z.pipe(
  z.transform((value: unknown) => [value].flat()),
  z.pipe(
    z.array(taskId).check(z.minLength(1, 'give at least one task id')),
    z.transform((ids: string[]) => [...new Set(ids)]),
  ),
);
export const duration = parsedText('a duration such as 90s, 45m, 6h or 7d', parseDurationMs);
export const positiveDuration = parsedText(
  'a duration above zero, such as 90s, 45m, 6h or 7d',
  (text) => parseDurationMs(text) || undefined,
);
export const requiredName = parsedText(`a name of 1 to ${LIMITS.nameChars} characters`, (text) =>
  text.length > LIMITS.nameChars ? undefined : text.trim() || undefined,
);
export const message = parsedText(`text of 1 to ${LIMITS.noteChars} characters`, (text) =>
  text.length <= LIMITS.noteChars ? text.trim() || undefined : undefined,
);
export const path = parsedText(`a path of 1 to ${LIMITS.pathChars} characters`, (text) =>
  text.trim() === '' || text.length > LIMITS.pathChars || text.includes('\0') ? undefined : text.trim(),
);
export const shellCommand = parsedText('a shell command', (text) =>
  text.trim() === '' || text.includes('\0') ? undefined : text,
);
const aCommand = expecting('a command and its arguments, as after `--`');
export const commandLine = z
  .array(z.string(aCommand).check(z.refine((word) => !word.includes('\0'), aCommand)), aCommand)
  .check(z.refine(([program]) => Boolean(program), 'missing; give the command after `--`'));
export const paths = pathList('paths', 'expect');
export const globs = pathList('patterns', 'name');
export const abortSignal = z.optional(z.instanceof(AbortSignal, expecting('an AbortSignal')));
export const boolean = z.boolean(expecting('true or false'));
export const flag = z.optional(boolean);
export const name = optionalText(LIMITS.nameChars);
export const title = optionalText(LIMITS.titleChars);
export const note = optionalText(LIMITS.noteChars);

/** Throws the first thing that is wrong, as one line that starts with `where` and the key. */
export function validate<Value>(
  schema: z.ZodMiniType<Value>,
  input: unknown,
  where = '',
  code: ErrorCode = 'bad_input',
): Value {
  return accepted(schema.safeParse(input), where, code);
}

export function accepted<Value>(
  result: z.util.SafeParseResult<Value>,
  where: string,
  code: ErrorCode = 'bad_input',
): Value {
  if (result.success) return result.data;
  throw new WatcherError(code, where + firstIssue(result.error));
}

export function firstIssue({ issues: [issue] }: z.core.$ZodError): string {
  assert(issue, 'a failed parse has an issue');
  if (issue.code === 'unrecognized_keys') return `unknown option ${show(issue.keys[0])}; check its spelling`;
  const key = issue.path.filter((part) => typeof part === 'string').join('.');
  const message = issue.message === 'Invalid input' ? 'missing or not valid' : issue.message;
  return key ? `${key}: ${message}` : message;
}
