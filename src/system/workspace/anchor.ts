import { closeSync, existsSync, mkdirSync, openSync, readlinkSync } from 'node:fs';
import { sep } from 'node:path';
import { WatcherError } from '../../domain/errors.js';
import { orUndefined } from '../debug.js';
import { hasCopy } from './find-workspace.js';

const anchors = new Set<Anchor>();

/** Holds on to an open workspace's folder, to tell when that is renamed or deleted under a process that goes on. */
export class Anchor {
  readonly root: string;
  #fd: number | undefined;

  constructor(root: string) {
    this.root = root;
    anchors.add(this);
    this.loss();
  }

  /** Undefined while the workspace is in its place. Only Linux says where it has gone. */
  loss(): { readonly cause: string; readonly movedTo?: string } | undefined {
    const { root } = this;
    if (existsSync(root)) {
      if (anchors.has(this)) this.#fd ??= orUndefined(() => openSync(root, 'r'));
      return undefined;
    }
    // The first write is yet to make it.
    if (this.#fd === undefined) return undefined;
    const movedTo = orUndefined(() => readlinkSync(`/proc/self/fd/${this.#fd}`));
    if (movedTo !== undefined && existsSync(movedTo))
      return { cause: `the workspace ${root} was moved to ${movedTo} while it was in use`, movedTo };
    // `git clean` takes a workspace that is an untracked folder, and its work goes on there.
    if (hasCopy(root)) return undefined;
    return { cause: `the workspace ${root} was moved or deleted while it was in use` };
  }

  release(): void {
    if (anchors.delete(this) && this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

/** With its parents, but never a workspace that has gone. Returns whether it is new. */
export function makeFolder(folder: string): boolean {
  for (const anchor of anchors) {
    const loss = `${folder}${sep}`.startsWith(`${anchor.root}${sep}`) && anchor.loss();
    if (loss) throw new WatcherError('store_unavailable', loss.cause);
  }
  return mkdirSync(folder, { recursive: true }) !== undefined;
}
