import type { Random } from './random.js';

const NEWLINE = 0x0a;

/** How much of a write gets through, short of all. Half of the cuts fall near a line's end, where they matter most. */
export function cutPoint(bytes: Buffer, random: Random): number {
  const anywhere = random.between(0, bytes.length - 1);
  if (random.chance(0.5)) return anywhere;
  const lineStart = random.chance(0.3) ? 0 : bytes.indexOf(NEWLINE, anywhere) + 1;
  return Math.max(0, Math.min(lineStart + random.between(-2, 5), bytes.length - 1));
}

export class File {
  readonly ino: number;
  mtimeMs = 0;
  #bytes: Buffer = Buffer.alloc(0);
  #syncedBytes = 0;
  /** The end of a write that is under way. Readers do not see it yet, and other writes queue behind it. */
  hiddenBytes = 0;
  /** Stretches that read back well for now, but that no sync will ever bring to the disk. */
  #dropped: { start: number; end: number }[] = [];
  drops = 0;
  /** A power cut has turned such a stretch to zeros. */
  hasHoles = false;

  constructor(ino: number) {
    this.ino = ino;
  }

  get content(): Buffer {
    return this.#bytes.subarray(0, this.size);
  }

  get size(): number {
    return this.#bytes.length - this.hiddenBytes;
  }

  append(bytes: Buffer, nowMs: number): void {
    this.#bytes = Buffer.concat([this.#bytes, bytes]);
    this.hiddenBytes = 0;
    this.mtimeMs = nowMs;
  }

  sync(): void {
    this.#syncedBytes = this.size;
  }

  /** The pages are marked clean although they were not written, so later syncs succeed without them. */
  dropUnsynced(): void {
    this.drops += 1;
    this.#dropped.push({ start: this.#syncedBytes, end: this.size });
    this.sync();
  }

  /** Of the unsynced bytes, none, some or all survive. The size may survive without them, which leaves zeros. */
  losePower(random: Random): void {
    const unsynced = this.#bytes.subarray(this.#syncedBytes);
    this.hiddenBytes = 0;
    if (unsynced.length > 0) {
      const end = this.#syncedBytes + random.pick([0, cutPoint(unsynced, random), unsynced.length]);
      this.#bytes = random.chance(0.2) ? this.#bytes.fill(0, end) : this.#bytes.subarray(0, end);
    }
    for (const { start, end } of this.#dropped.splice(0)) {
      this.#bytes.fill(0, start, end);
      this.hasHoles ||= end > start;
    }
    this.sync();
  }
}

export class Folder {
  readonly entries = new Map<string, File | Folder>();
  #syncedNames = new Set<string>();

  sync(): void {
    this.#syncedNames = new Set(this.entries.keys());
  }

  /** A name that was not synced may vanish, however well its file was. */
  losePower(random: Random): void {
    for (const [name, entry] of this.entries) {
      if (this.#syncedNames.has(name) || random.chance(0.5)) entry.losePower(random);
      else this.entries.delete(name);
    }
    this.sync();
  }
}

/** Knows what a power cut would leave of it. */
export class Disk {
  readonly root = new Folder();
  fullUntilMs = 0;
  #lastIno = 0;

  newFile(): File {
    return new File(++this.#lastIno);
  }

  find(path: string): File | Folder | undefined {
    let found: File | Folder | undefined = this.root;
    for (const name of path.split('/')) {
      if (name !== '') found = found instanceof Folder ? found.entries.get(name) : undefined;
    }
    return found;
  }
}
