import { closeSync, constants, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import type * as z from 'zod/mini';
import { causeOf, errnoOf } from '../../domain/errors.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';
import { despiteFailure, orUndefined } from '../debug.js';

/** The problem is worded to follow the file's name. */
type TextOrProblem = { text: string; problem?: undefined } | { text?: undefined; problem: string };

const UTF8 = new TextDecoder();
/** Without O_NONBLOCK, opening a FIFO that stands in a file's place would wait for a writer. */
export const READ = constants.O_RDONLY | constants.O_NONBLOCK;

/** Opens a file for reading, for as long as `use` takes. */
export function withFile<Result>(path: string, use: (fd: number) => Result): Result {
  const fd = openSync(path, READ);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Reads a small file without ever waiting on a FIFO or a device. Undefined if there is no such file. */
export function readText(path: string, maxBytes: number, decoder = UTF8): TextOrProblem | undefined {
  try {
    return withFile(path, (fd) => {
      const stats = fstatSync(fd);
      if (!stats.isFile()) return { problem: 'is not a regular file' };
      if (stats.size > maxBytes) return { problem: `is larger than the limit of ${mebibytes(maxBytes)}` };
      return { text: decoder.decode(readAt(fd, 0, stats.size)) };
    });
  } catch (error) {
    return errnoOf(error) === 'ENOENT' ? undefined : { problem: `cannot be read (${causeOf(error)})` };
  }
}

/** Undefined if the file is missing, cannot be read, or is not what the schema asks for. */
export function readJson<Value>(
  path: string,
  schema: z.ZodMiniType<Value>,
  maxBytes: number = LIMITS.settingsBytes,
): Value | undefined {
  const content = readText(path, maxBytes);
  return (
    content &&
    despiteFailure(`reading ${path}`, () => {
      if (content.text === undefined) throw new Error(`it ${content.problem}`);
      return schema.parse(JSON.parse(content.text));
    })
  );
}

/** Empty if the folder cannot be read. */
export function listFolder(folder: string): string[] {
  return orUndefined(() => readdirSync(folder)) ?? [];
}

export function modifiedMs(path: string): number | undefined {
  return orUndefined(() => statSync(path, { throwIfNoEntry: false })?.mtimeMs);
}

/** Undefined if the file cannot be read. */
export function readStart(path: string, bytes: number): string | undefined {
  return orUndefined(() => readPart(path, 'start', bytes).bytes.toString());
}

/** The first or last bytes of a file, and whether it has more. */
export function readPart(
  path: string,
  part: 'start' | 'end',
  most: number,
): { bytes: Buffer; isCut: boolean } {
  return withFile(path, (fd) => {
    const { size } = fstatSync(fd);
    const length = Math.min(size, most);
    return { bytes: readAt(fd, part === 'end' ? size - length : 0, length), isCut: size > most };
  });
}

/** Shorter than `length` only at the end of the file. */
export function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const count = readSync(fd, buffer, filled, length - filled, position + filled);
    if (count === 0) break;
    filled += count;
  }
  return buffer.subarray(0, filled);
}
