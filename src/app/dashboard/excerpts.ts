import { basename, resolve } from 'node:path';
import { causeOf } from '../../domain/errors.js';
import type { Secrets } from '../../domain/secrets/secrets.js';
import type { Task } from '../../domain/tasks/task.js';
import { readPart } from '../../system/files/read.js';
import { Roots } from '../../system/gate/roots.js';
import type { Excerpt } from '../../views/dossier.js';
import type { Context } from '../context.js';

type Piece = Extract<Excerpt, { text: string }>;
export type Reader = (path: string) => Piece | Promise<Piece>;

const UTF8 = new TextDecoder();

/**
 * Reads a task's files for someone who may have no account on this machine. So the folders are those that the config
 * and git name, and unlike the gate's, none is there because the ledger names it.
 */
export class Excerpts {
  readonly #roots: Roots;
  readonly #secrets: Secrets;

  constructor({ workspace, branches, secrets }: Context, task: Task) {
    this.#secrets = secrets.of(task);
    const { root, eventsDir, logsDir } = workspace;
    const named = branches.settingsOf(task).gate.roots.map((folder) => resolve(root, folder));
    this.#roots = new Roots(
      [root, eventsDir, logsDir, branches.worktreeOf(task) ?? root, ...named],
      [],
      [root],
    );
  }

  /** Undefined if there is no such file. */
  async read(path: string, reader: Reader): Promise<Excerpt | undefined> {
    const found = this.#roots.find({ path, spellings: [] });
    if (found.state === 'outside')
      return { problem: 'is outside the folders that the dashboard may read; gate.roots adds one' };
    if (found.state !== 'present') return found.problem ? { problem: found.problem } : undefined;
    if (basename(found.realPath).normalize() !== basename(path).normalize())
      return { problem: 'is a link to another file, which the dashboard does not follow' };
    // Nor has a FIFO a size, and opening one would release a writer that waits on it.
    if (found.size === 0) return { text: '', isCut: false };
    try {
      const { text, isCut } = await reader(found.realPath);
      return { text: this.#secrets.maskFile(text), isCut };
    } catch (error) {
      return { problem: `cannot be read (${causeOf(error)})` };
    }
  }
}

export function startOf(maxBytes: number): Reader {
  return (path) => {
    const { bytes, isCut } = readPart(path, 'start', maxBytes);
    return { text: UTF8.decode(bytes), isCut };
  };
}
