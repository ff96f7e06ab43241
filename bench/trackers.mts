// Task trackers that people use instead, on the same history. Each runs only if it is on PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { machine, rounded } from './figures.mjs';
import { AGENTS, titleOf, writeHistory } from './history.mjs';
import { type Call, type Contender, inTemporaryFolder, medianMs, run, watcher } from './processes.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const OPEN = 100;
const AT = '2026-01-05T09:00:00Z';

interface Tracker {
  readonly list: Contender;
  readonly add: Contender;
  stop?(): Promise<unknown>;
}

function ours(folder: string, tasks: number): Tracker {
  writeHistory(folder, { events: 2 * tasks - OPEN, open: OPEN });
  return {
    list: () => watcher(folder, 'status'),
    add: (round) => watcher(folder, 'record', `new${round}`, '--agent', 'codex', '--title', `New ${round}`),
  };
}

/** With the closed tasks in its folder for old ones, where they cost it least. */
function backlog(folder: string, tasks: number): Tracker {
  const call = (...args: string[]): Call => ({ program: 'backlog', args, cwd: folder });
  run(call('init', 'bench', '--defaults', '--no-git', '--integration-mode', 'none'));
  for (let task = 1; task <= tasks; task++) {
    const [place, status] = task > tasks - OPEN ? ['tasks', 'To Do'] : ['completed', 'Done'];
    const head = `id: TASK-${task}\ntitle: ${titleOf(task)}\nstatus: ${status}\nassignee: [${AGENTS[task % AGENTS.length]}]`;
    writeFileSync(
      join(folder, 'backlog', place, `task-${task} - task.md`),
      `---\n${head}\ncreated_date: '2026-01-05 09:00'\n---\n`,
    );
  }
  return {
    list: () => call('task', 'list', '--plain'),
    add: (round) => call('task', 'create', `New ${round}`, '--assignee', 'codex', '--plain'),
  };
}

/** With its daemon running already, and without the copy of the environment that it keeps for each real task. */
async function pueue(folder: string, tasks: number): Promise<Tracker> {
  const [config, socket] = [join(folder, 'pueue.yml'), join(folder, 'socket')];
  const done = { Done: { enqueued_at: AT, start: AT, end: AT, result: 'Success' } };
  const all = Array.from({ length: tasks }, (_, id) => ({
    ...{ id, created_at: AT, original_command: 'true', command: 'true', path: folder, label: titleOf(id) },
    ...{ envs: {}, group: 'default', dependencies: [], priority: 0 },
    status: id < tasks - OPEN ? done : { Stashed: { enqueue_at: null } },
  }));
  const groups = { default: { status: 'Running', parallel_tasks: 1 } };
  writeFileSync(join(folder, 'state.json'), JSON.stringify({ tasks: { ...all }, groups }));
  writeFileSync(
    config,
    JSON.stringify({
      shared: { pueue_directory: folder, runtime_directory: folder, unix_socket_path: socket },
    }),
  );
  const daemon = spawn('pueued', ['--config', config], { stdio: 'inherit' });
  while (!existsSync(socket) && daemon.exitCode === null) await sleep(50);
  const call = (...args: string[]): Call => ({ program: 'pueue', args: ['--config', config, ...args] });
  return {
    list: () => call('status', 'status=stashed'),
    add: (round) => call('add', '--stashed', '--label', `New ${round}`, 'true'),
    stop: async () => daemon.kill() && once(daemon, 'close'),
  };
}

function isInstalled(program: string): boolean {
  const found = (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
  console.log(
    found
      ? `${program}: ${run({ program, args: ['--version'] }).stdout.trim()}`
      : `${program} is not on PATH, and was left out.`,
  );
  return found;
}

const makers = {
  watcher: ours,
  ...(isInstalled('backlog') && { backlog }),
  ...(isInstalled('pueue') && { pueue }),
};
for (const tasks of [200, 10_000]) {
  await inTemporaryFolder(async (parent) => {
    const trackers = new Map<string, Tracker>();
    try {
      for (const [name, make] of Object.entries(makers)) {
        mkdirSync(join(parent, name));
        const tracker = await make(join(parent, name), tasks);
        trackers.set(name, tracker);
        if (!run(tracker.list(0)).stdout.includes('login')) throw new Error(`${name} lists no task`);
      }
      const timed = (act: 'list' | 'add'): Record<string, number> =>
        medianMs(Object.fromEntries([...trackers].map(([name, tracker]) => [name, tracker[act]])), ROUNDS);
      const [list, add] = [timed('list'), timed('add')];
      console.log(`${tasks} tasks, of which ${OPEN} are open, medians of ${ROUNDS} rounds; ${machine()}`);
      const cell = (times: Record<string, number>, name: string): string =>
        `${Math.round(times[name] ?? 0)} ms, ${rounded((times[name] ?? 0) / (times.watcher ?? 0), 2)} × ours`;
      console.table(
        [...trackers.keys()].map((name) => ({
          name,
          'list the open': cell(list, name),
          'add one': cell(add, name),
        })),
      );
    } finally {
      for (const tracker of trackers.values()) await tracker.stop?.();
    }
  });
}
