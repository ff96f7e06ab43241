import { expect, test, vi } from 'vitest';
import { waitBriefly } from '../../src/mcp/tools.js';
import { sandbox } from '../support/sandbox.js';

test.each([undefined, '6h'])(
  "a timeout of %s is 50 s, and a cancellation ends the library's wait",
  async (timeout) => {
    const watcher = await sandbox().open();
    await watcher.record({ task_id: 't1' });
    const wait = vi.spyOn(watcher, 'wait');
    const cancel = new AbortController();
    const waiting = waitBriefly(watcher, { task_ids: ['t1'], timeout }, cancel.signal);
    cancel.abort(new Error('cancelled'));
    await expect(waiting).rejects.toThrow('cancelled');
    expect(wait.mock.calls).toMatchObject([[['t1'], { timeout: '50000ms' }]]);
  },
);
