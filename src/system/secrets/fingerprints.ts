import { appendFileSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { LIMITS } from '../../domain/limits.js';
import { type Secret, SHORTEST } from '../../domain/secrets/values.js';
import { despiteFailure, orUndefined } from '../debug.js';
import { readText } from '../files/read.js';
import { stateFolder } from '../files/write.js';
import { digest } from '../ids.js';

// A hook, `watch` or `serve` reads what a worker wrote, but seldom has the worker's variables. So a dispatch leaves
// hashes of its secrets in the user's state folder, by which they are recognised. The values are stored nowhere.

interface Fingerprint {
  readonly name: string;
  readonly length: number;
  readonly digest: string;
}

const LINE = /^(\d+) (\d+) ([\w-]+) (.+)$/;
/** Tokens that are renewed would add up for ever. Past this, the older half goes. */
const MOST_LINES = 2000;

/** The secrets that the commands of one workspace have had on this host. */
export class Fingerprints {
  readonly #file: string;
  readonly #lines: Set<string>;
  readonly #bySketch = new Map<number, Fingerprint[]>();

  constructor(workspace: string) {
    const root = orUndefined(() => realpathSync(workspace)) ?? workspace;
    // A hash would load `crypto` for every status. Two workspaces with one checksum only share what they mask.
    this.#file = join(stateFolder('secrets'), String(crc32(root)));
    this.#lines = new Set(readText(this.#file, LIMITS.settingsBytes)?.text?.match(/.+/g));
    for (const line of this.#lines) {
      const [, sketch, length, hash = '', name] = LINE.exec(line) ?? [];
      const others = this.#bySketch.get(Number(sketch)) ?? [];
      if (name)
        this.#bySketch.set(Number(sketch), [...others, { name, length: Number(length), digest: hash }]);
    }
  }

  recognise(text: string): Secret[] {
    if (this.#bySketch.size === 0) return [];
    const found = new Map<string, Secret>();
    for (let end = 0, sketch = 0; end < text.length; ) {
      sketch = withLetter(sketch, text.charCodeAt(end++));
      const candidates = this.#bySketch.get(sketch);
      if (!candidates || end < SHORTEST) continue;
      for (const { name, length, digest: hash } of candidates) {
        const part = text.slice(end - SHORTEST, end - SHORTEST + length);
        if (!found.has(part) && digest(name + part) === hash) found.set(part, { name, text: part });
      }
    }
    return [...found.values()];
  }

  /** It never throws: where nothing can be written, each command still masks what it knows itself. */
  add(secrets: readonly Secret[]): void {
    const added = [...new Set(secrets.map(lineOf))].filter((line) => !this.#lines.has(line));
    if (added.length === 0) return;
    for (const line of added) this.#lines.add(line);
    despiteFailure('noting which secrets to mask', () => {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      const textOf = (lines: string[]): string => `\n${lines.join('\n')}\n`;
      if (this.#lines.size <= MOST_LINES) appendFileSync(this.#file, textOf(added), { mode: 0o600 });
      else writeFileAtomic.sync(this.#file, textOf([...this.#lines].slice(-MOST_LINES / 2)), { mode: 0o600 });
    });
  }
}

function lineOf({ name, text }: Secret): string {
  let sketch = 0;
  for (let at = 0; at < SHORTEST; at++) sketch = withLetter(sketch, text.charCodeAt(at));
  return `${sketch} ${text.length} ${digest(name + text)} ${name}`;
}

/** 16 bits that depend on only the last `SHORTEST` letters, and say where a hash is worth working out. */
function withLetter(sketch: number, code: number): number {
  return ((sketch << 2) ^ code) & 0xffff;
}
