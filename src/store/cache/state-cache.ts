import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { errnoOf } from '../../domain/errors.js';
import { Fold, type HotState } from '../../domain/state/fold.js';
import type { HoldHorizon } from '../../domain/state/hold-horizon.js';
import { StaleCache } from '../../domain/state/key-value-store.js';
import { DAY_MS } from '../../domain/time.js';
import { debug, orUndefined } from '../../system/debug.js';
import { randomId } from '../../system/ids.js';
import { withFolderLock } from '../folder-lock.js';
import type { Bookmark } from '../store.js';
import { Archive, type ArchivePlace } from './archive.js';
import { RecordFile } from './record-file.js';

/** The build puts a hash of the rules here, so that no release trusts what another has folded. */
declare const FOLD_VERSION: string | undefined;
const VERSION = typeof FOLD_VERSION === 'string' ? FOLD_VERSION : 'unbuilt';

/** A folded state, the archive that holds its history, and the place in the ledger that it has reached. */
export interface Checkpoint {
  readonly fold: Fold;
  readonly archive: Archive;
  readonly bookmark?: Bookmark;
}

interface Snapshot {
  readonly bookmark: Bookmark;
  readonly state: HotState;
  readonly archive: ArchivePlace;
}

interface CacheSettings {
  readonly cacheDir: string;
  /** The store's location. Each has its own cache, because one workspace can be pointed at several. */
  readonly location: string;
  prepare(): void;
  horizon(): HoldHorizon;
}

const SNAPSHOT = 'snapshot';

const UNUSED_AFTER_MS = DAY_MS;
/** One step of a rebuild holds the lock for a second or so. */
const STUCK_AFTER_MS = 10_000;

/**
 * A ledger's folded state on disk: one snapshot, replaced whole, and the archive that it names. Nothing is synced or
 * trusted: whatever fails its check, or cannot be read or written, counts as absent.
 */
export class StateCache {
  readonly #settings: CacheSettings;
  readonly #folder: string;
  readonly #discarded = new Set<string>();
  /** The archives that a snapshot has named. */
  readonly #published = new Set<string>();

  constructor(settings: CacheSettings) {
    this.#settings = settings;
    this.#folder = join(settings.cacheDir, `state-${crc32(`${VERSION} ${settings.location}`).toString(16)}`);
  }

  blank(): Checkpoint {
    const name = `archive-${randomId()}`;
    const archive = new Archive(name, () => {
      this.#settings.prepare();
      mkdirSync(this.#folder, { recursive: true });
      return RecordFile.create(join(this.#folder, name));
    });
    return { archive, fold: new Fold(archive) };
  }

  /** Undefined unless there is one that has come further than `afterSeq`. */
  load(afterSeq: number): Checkpoint | undefined {
    try {
      const { bookmark, state, archive: place } = this.#readSnapshot();
      if (state.headSeq <= afterSeq || this.#discarded.has(place.name)) return undefined;
      const file = RecordFile.open(join(this.#folder, place.name), place.bytes);
      if (file.isCutShort()) {
        file.close();
        throw new StaleCache('was cut short');
      }
      const archive = new Archive(place.name, () => file, place);
      this.#published.add(place.name);
      return { archive, fold: new Fold(archive, state), bookmark };
    } catch (error) {
      if (errnoOf(error) !== 'ENOENT') debug('loading the cache', error);
      return undefined;
    }
  }

  save({ fold, archive, bookmark }: Required<Checkpoint>): void {
    const draft = join(this.#folder, `draft-${process.pid}-${archive.name}`);
    try {
      const { state, warmKeys } = fold.hot(this.#settings.horizon());
      const snapshot: Snapshot = { bookmark, state, archive: archive.save(warmKeys) };
      // Another process has rebuilt the cache and deleted this archive, so no snapshot may name it.
      if (!existsSync(join(this.#folder, archive.name))) return;
      const json = JSON.stringify(snapshot);
      writeFileSync(draft, `${crc32(json)}\n${json}`);
      renameSync(draft, join(this.#folder, SNAPSHOT));
      if (!this.#published.has(archive.name)) this.#removeAllBut(archive.name);
      this.#published.add(archive.name);
    } catch (error) {
      remove(draft);
      if (error instanceof StaleCache) throw error;
      debug('saving the cache', error);
    }
  }

  /** With its archive gone, no process will use or renew a snapshot of it. */
  discard({ archive: { name } }: Checkpoint): void {
    this.#discarded.add(name);
    remove(join(this.#folder, name));
  }

  /** Lets the processes that need a long read share it, instead of each doing it all. */
  withLock<Result>(work: () => Promise<Result>, lockTimeoutMs: number): Promise<Result> {
    return withFolderLock(join(this.#folder, 'lock'), lockTimeoutMs, work, STUCK_AFTER_MS);
  }

  #readSnapshot(): Snapshot {
    const [checksum, json = ''] = readFileSync(join(this.#folder, SNAPSHOT), 'utf8').split('\n');
    if (checksum !== String(crc32(json))) throw new StaleCache('is damaged');
    return JSON.parse(json);
  }

  /** The cache of another release or store may still be in use, so it goes only once it has lain idle. */
  #removeAllBut(archive: string): void {
    for (const name of readdirSync(this.#folder)) {
      if (![SNAPSHOT, 'lock', archive].includes(name)) remove(join(this.#folder, name));
    }
    const parent = dirname(this.#folder);
    for (const name of readdirSync(parent)) {
      const isOther = name.startsWith('state-') && name !== basename(this.#folder);
      if (isOther && Date.now() - statSync(join(parent, name)).mtimeMs > UNUSED_AFTER_MS)
        remove(join(parent, name));
    }
  }
}

/** A read-only cache stays as it is. */
function remove(path: string): void {
  orUndefined(() => rmSync(path, { force: true, recursive: true }));
}
