import { closeSync, constants, existsSync, fstatSync, openSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { despiteFailure } from '../../system/debug.js';
import { READ, readAt } from '../../system/files/read.js';
import { randomId } from '../../system/ids.js';
import { setAside } from '../../system/workspace/copy-folder.js';
import { RECORD_START } from '../format/line.js';

// Byte-for-byte copies of the ledger, where cleaning the checkout cannot reach them. As a rule there is one. When the
// ledger is replaced, its successor gets a new copy and the old one stays as it is: that is how a loss shows.

export interface Copy {
  readonly path: string;
  readonly bytes: number;
  /**
   * `current`: the ledger begins with it. `lost`: it has events that the ledger lacks.
   * `outdated`: the ledger has its events in other bytes, as after a change of line endings.
   */
  readonly state: 'current' | 'lost' | 'outdated';
}

/** Lines hold random ids, so two ledgers that agree in this many bytes at one offset share their history. */
const COMPARED_BYTES = 4096;
const CHUNK_BYTES = LIMITS.lineBytes;

/** The copies in `folder`, oldest first, each compared with the ledger. */
export function copiesOf(ledgerPath: string, folder: string): Copy[] {
  if (!existsSync(folder)) return [];
  return withFileIfAny(ledgerPath, (ledgerFd) => compareAll(ledgerFd, folder));
}

/**
 * Brings the copy up to date, from the descriptor, because the ledger may have been deleted since it was opened.
 * Every writer puts the same bytes at the same offsets, so no lock is needed. Nothing is synced: what a power cut
 * takes from the copy, the next write adds again. No failure here is worth a record, and `doctor` names the usual ones.
 */
export function updateCopy(ledgerFd: number, folder: string): void {
  despiteFailure("updating the ledger's copy", () => {
    if (!existsSync(folder)) return;
    const copies = compareAll(ledgerFd, folder);
    const [longest] = copies.filter(({ state }) => state === 'current').sort((a, b) => b.bytes - a.bytes);
    extend(longest ?? { path: join(folder, `${Date.now()}-${randomId()}.jsonl`), bytes: 0 }, ledgerFd);
    for (const { path, state } of copies) if (state === 'outdated') setAside(path);
  });
}

function extend({ path, bytes }: Omit<Copy, 'state'>, ledgerFd: number): void {
  const { size, mode } = fstatSync(ledgerFd);
  if (size <= bytes) return;
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NONBLOCK, mode);
  try {
    for (let offset = bytes; offset < size; ) {
      const chunk = readAt(ledgerFd, offset, Math.min(CHUNK_BYTES, size - offset));
      if (chunk.length === 0) break;
      offset += writeSync(fd, chunk, 0, chunk.length, offset);
    }
  } finally {
    closeSync(fd);
  }
}

function compareAll(ledgerFd: number | undefined, folder: string): Copy[] {
  const paths = readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => join(folder, name));
  return paths.flatMap((path) =>
    withFileIfAny(path, (fd): Copy | [] => {
      // Measured before the ledger is, which always grows first.
      const bytes = fd === undefined ? 0 : fstatSync(fd).size;
      return fd === undefined || bytes === 0 ? [] : { path, bytes, state: compare(fd, bytes, ledgerFd) };
    }),
  );
}

function compare(copyFd: number, bytes: number, ledgerFd: number | undefined): Copy['state'] {
  if (ledgerFd === undefined || fstatSync(ledgerFd).size < bytes) return 'lost';
  const endOf = (fd: number, length: number): Buffer =>
    readAt(fd, Math.max(bytes - length, 0), Math.min(length, bytes));
  if (endOf(copyFd, COMPARED_BYTES).equals(endOf(ledgerFd, COMPARED_BYTES))) return 'current';
  // What follows the last line break may be a torn write.
  const lines = endOf(copyFd, 2 * LIMITS.lineBytes)
    .toString()
    .split('\n')
    .slice(0, -1);
  const lastEvent = lines.findLast((line) => line.includes(RECORD_START))?.trim();
  return lastEvent === undefined || contains(ledgerFd, Buffer.from(lastEvent)) ? 'outdated' : 'lost';
}

function contains(fd: number, wanted: Buffer): boolean {
  for (let offset = 0; ; offset += CHUNK_BYTES) {
    const chunk = readAt(fd, offset, CHUNK_BYTES + wanted.length);
    if (chunk.includes(wanted)) return true;
    if (chunk.length <= CHUNK_BYTES) return false;
  }
}

function withFileIfAny<Result>(path: string, use: (fd: number | undefined) => Result): Result {
  let fd: number | undefined;
  try {
    fd = openSync(path, READ);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
  }
  try {
    return use(fd);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
