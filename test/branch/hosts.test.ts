import { expect, test } from 'vitest';
import { newLedger } from '../support/hosts.js';
import { withPostgres } from '../support/postgres.js';
import { commits, repo } from '../support/repo.js';

withPostgres('branch tasks on two hosts', (server) => {
  test("one lists the other's unmerged work, and leaves its branch to it", () => {
    const { url } = newLedger(server);
    const [a, b] = ['a', 'b'].map((name) => {
      const box = repo();
      Object.assign(box.env, { WATCHER_STORE: url, WATCHER_HOST: name });
      box.configure({ gate: { check: 'test -f feature.txt' } });
      return box;
    });
    a.work(commits(), ['--worktree']);
    expect(b.task().changes).toMatchObject({ commits: 1 });
    expect([b.judged(), b.json(['diff', 't']).error.code]).toEqual(['other_host', 'other_host']);
    expect(a.judged()).toBe('done');

    expect(b.json(['clean'])).toMatchObject({ removed: [], kept: [], warnings: [] });
    expect(b.unmerged()).toEqual(['t']);
    a.sh('git merge -q task/t');
    expect(a.json(['clean']).removed).toHaveLength(2);
    expect([b.unmerged(), b.task().close_status]).toEqual([[], 'merged']);
  });
});
