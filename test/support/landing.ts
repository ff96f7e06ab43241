import { onTestFinished } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { repo } from './repo.js';

/** Fails on a file named `bad`, and where `left` and `right` meet. It notes the commits on which it has passed. */
export const CHECK =
  'echo >> ../../runs; if [ -e ../../meanwhile ]; then sh -e ../../meanwhile || exit 1; fi; ' +
  'if [ -e bad ] || [ -e left -a -e right ]; then echo "not ok 1 - the sides meet"; exit 1; fi; git rev-parse HEAD >> ../../passed';

/** A repository whose tasks are accepted in this process, and which has `CHECK` for its `gate.check`. */
export async function landingBox(config: object = { gate: { check: CHECK } }) {
  const box = repo({
    'readme.txt': 'one\n',
    'notes.txt': 'notes\n',
    '.gitignore': '/ignored*\nledger\nwatcher.config.json\n',
  });
  box.sh('git config user.name Owner; git config user.email owner@example.com');
  box.configure(config);
  const watcher = await openWatcher({ workspace: box.path('repo'), cwd: box.path('repo') });
  onTestFinished(() => watcher.dispose());

  /** The worker runs the script, and commits. Sent back, it runs `mend`, and keeps what it was told in `told`. */
  const deliver = (task_id: string, script: string, { mend = '', ...more } = {}) => {
    const steps = `if [ -z "$WATCHER_FEEDBACK" ]; then ${script}; else cp "$WATCHER_FEEDBACK" ../../told; ${mend}\nfi`;
    const command = [
      'sh',
      '-ec',
      `${steps}; git add -A; git commit -q --allow-empty -m "Work of ${task_id}"`,
    ];
    return watcher.run({ task_id, worktree: true, command, ...more });
  };
  return {
    ...box,
    watcher,
    deliver,
    async accept(task_id: string, script = `touch ${task_id}`, more = {}) {
      await deliver(task_id, script, more);
      const { verdict, reasons } = await watcher.adjudicate(task_id);
      if (verdict !== 'done') throw new Error(`${verdict}: ${JSON.stringify(reasons)}`);
    },
    /** What each task came to. */
    async land(ids: string[] = [], options = {}) {
      const { landed, left } = await watcher.land(ids, options);
      return Object.fromEntries([
        ...landed.map(({ task_id }) => [task_id, 'landed']),
        ...left.map((each) => [each.task_id, each.reason]),
      ]);
    },
    /** A script that each run of the check starts with, in the main checkout. */
    meanwhile: (script: string) => box.write('meanwhile', `cd ../../repo\n${script}`),
    main: () => box.sh('git rev-parse main'),
    statusOf: async (id: string) => (await watcher.status(id)).tasks[0],
  };
}
