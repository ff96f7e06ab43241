import { hostname } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { ThisHost } from '../domain/hosts/hosts.js';
import { isSameHost } from '../domain/input/names.js';
import { LIMITS } from '../domain/limits.js';
import { despiteFailure } from './debug.js';
import { readJson, readText } from './files/read.js';
import { writeJsonFile } from './files/write.js';
import { copyLocalFile, restoreLocalFile } from './workspace/copy-folder.js';
import { prepareLocalFolder } from './workspace/prepare-workspace.js';
import type { Workspace } from './workspace/workspace.js';

const NAMES_FILE = 'host-names.json';
const MOST_NAMES = 100;

/** The machine's id keeps a workspace that was copied to another machine from passing for the first. */
type NameUse = { name: string; machine: string };

/**
 * This machine. A laptop's name changes with its network, so the workspace remembers the names that it has signed
 * with. A name in WATCHER_HOST was chosen, and stands alone.
 */
export class LocalHost implements ThisHost {
  readonly signsTasks: boolean;
  readonly #workspace: Workspace;
  readonly #chosenName = process.env.WATCHER_HOST?.trim() || undefined;
  #uses: { asOfName: string; list: NameUse[] } | undefined;

  constructor(workspace: Workspace, isStoreShared: boolean) {
    this.#workspace = workspace;
    this.signsTasks = isStoreShared || this.#chosenName !== undefined;
  }

  name(): string {
    return this.#chosenName ?? hostname();
  }

  is(host: string): boolean {
    return isSameHost(host, this.name()) || this.formerNames().some((name) => isSameHost(host, name));
  }

  formerNames(): string[] {
    if (this.#chosenName !== undefined) return [];
    return this.#knownUses().flatMap(({ name, machine }) =>
      machine === machineId() && name !== this.name() ? name : [],
    );
  }

  /** Call it before the name goes into the ledger. */
  rememberName(): void {
    if (this.#chosenName !== undefined) return;
    const use = { name: this.name(), machine: machineId() };
    despiteFailure("remembering the host's name", () => {
      this.#uses = undefined;
      const known = this.#knownUses();
      if (known.some(({ name, machine }) => name === use.name && machine === use.machine)) return;
      prepareLocalFolder(this.#workspace);
      writeJsonFile(join(this.#workspace.localDir, NAMES_FILE), [...known, use].slice(-MOST_NAMES));
      copyLocalFile(this.#workspace, NAMES_FILE);
    });
  }

  #knownUses(): NameUse[] {
    const asOfName = this.name();
    if (this.#uses?.asOfName !== asOfName) this.#uses = { asOfName, list: readUses(this.#workspace) };
    return this.#uses.list;
  }
}

function readUses(workspace: Workspace): NameUse[] {
  despiteFailure(`restoring ${NAMES_FILE}`, () => restoreLocalFile(workspace, NAMES_FILE));
  const schema = z.array(z.object({ name: z.string(), machine: z.string() }));
  return readJson(join(workspace.localDir, NAMES_FILE), schema) ?? [];
}

let id: string | undefined;

/** Empty on a system that has none, such as macOS. */
function machineId(): string {
  id ??= readText('/etc/machine-id', LIMITS.nameChars)?.text?.trim() ?? '';
  return id;
}
