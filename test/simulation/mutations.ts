/** Replaces text that must occur exactly once in the file. */
export interface Mutation {
  readonly file: string;
  readonly text: string;
  readonly replacement: string;
}

const CURSOR = 'src/store/jsonl/jsonl-store.ts';

/** Each takes one safeguard out of the product, to show that the simulation would miss it. */
export const WITHOUT = {
  'read-back': { file: CURSOR, text: 'this.#countWinners(fd, write)', replacement: 'events.length' },
  sync: { file: CURSOR, text: 'fdatasyncSync(fd)', replacement: '' },
  'folder-sync': { file: CURSOR, text: 'syncNewFile(this.#path)', replacement: '' },
  'torn-tail': { file: CURSOR, text: 'unfinished.length === 0', replacement: 'true' },
  'whole-batch': { file: 'src/store/format/line.ts', text: "mode === 'whole'", replacement: 'false' },
} satisfies Record<string, Mutation>;
