import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HashIndex } from '../../src/store/cache/hash-index.js';
import { RecordFile } from '../../src/store/cache/record-file.js';
import { temporaryFolder } from '../support/sandbox.js';

const SALT = 20260105;
const ODD_KEYS = ['', '__proto__', '작업', '\ud800', 'x'.repeat(300)];

/** Keys that share a bucket, since only there do blocks chain and merge. It is the bucket whose head a save moves. */
function keysOfOneBucket(count: number) {
  const keys: string[] = [];
  for (let n = 0; keys.length < count; n++) {
    const index = new HashIndex({ append: () => [0] } as RecordFile, SALT, [-1]);
    index.set(`task t${n}`, 0);
    if (index.save()[0] === 0) keys.push(`task t${n}`);
  }
  return keys;
}

test('the index answers as a Map does, through saves and reloads', () => {
  const folder = temporaryFolder();
  const keys = [...keysOfOneBucket(24), ...ODD_KEYS];
  const offset = fc.oneof(fc.nat(3), fc.maxSafeNat());
  const step = fc.record({
    entries: fc.array(fc.tuple(fc.constantFrom(...keys), offset), { maxLength: 8 }),
    isSaved: fc.boolean(),
    // Another process goes on from one of the snapshots, counted from the newest. What was not saved is lost.
    reload: fc.option(fc.nat(2), { freq: 2 }),
  });

  let runs = 0;
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const path = join(folder, `archive-${runs++}`);
      let file = RecordFile.create(path);
      let index = new HashIndex(file, SALT);
      let model = new Map<string, number>();
      const save = () => ({ heads: [...index.save()], bytes: file.bytes, model: new Map(model) });
      const snapshots = [save()];
      const expectSame = () =>
        expect(keys.map((key) => index.get(key))).toEqual(keys.map((key) => model.get(key)));
      try {
        for (const { entries, isSaved, reload } of steps) {
          for (const [key, value] of entries) {
            index.set(key, value);
            model.set(key, value);
          }
          if (isSaved) snapshots.unshift(save());
          expectSame();
          if (reload === null) continue;
          const snapshot = snapshots[reload] ?? snapshots[0];
          file.close();
          file = RecordFile.open(path, snapshot.bytes);
          index = new HashIndex(file, SALT, snapshot.heads);
          model = new Map(snapshot.model);
        }
        expectSame();
      } finally {
        file.close();
      }
    }),
  );
});
