import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { identifyProcess, stateOfProcess } from '../../src/system/processes/process.js';
import { parsePs, processTable } from '../../src/system/processes/process-table.js';
import { pretendPlatform } from '../support/platform.js';
import { background, collect, sandbox } from '../support/sandbox.js';

const HAS_PROC = process.platform === 'linux';

describe.each(HAS_PROC ? ['linux', 'darwin'] : ['darwin'])('processes as %s lists them', (name) => {
  test('the table has each with its parent and group, whatever its name', async () => {
    pretendPlatform(name);
    const script = 'process.title = "a) Z 1\\n2"; console.log(1); setInterval(() => {}, 1000)';
    const { child, lines } = background(process.execPath, ['-e', script], { detached: true });
    await expect.poll(lines).toEqual([1]);
    const { pid } = child;
    const session = name === 'linux' ? pid : undefined;
    const { start_ticks: start } = identifyProcess(pid);
    const entry = { pid, parent: process.pid, group: pid, session, start, isZombie: false };
    expect(start).toMatch(/\d/);
    expect(processTable().all()).toContainEqual(entry);
    expect(processTable().find(pid)).toEqual(entry);
  });

  test.each([
    ['itself', {}, 'alive'],
    ['itself, as a release that knew no start stored it', { start_ticks: undefined }, 'alive'],
    ['a later one with its id', { start_ticks: '1' }, 'gone'],
    ['one in a container or outside this one', { namespace: 'pid:[1]', pid: 2 ** 22 + 1 }, 'unknown'],
  ])('a recorded process is told from others: %s', (_name, difference, state) => {
    pretendPlatform(name);
    expect(stateOfProcess({ ...identifyProcess(process.pid), ...difference })).toBe(state);
  });

  test('a process stays itself in another time zone and language', () => {
    pretendPlatform(name);
    const recorded = identifyProcess(process.pid);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('TZ', 'KST-9').stubEnv('LC_ALL', 'ko_KR.UTF-8');
    expect(stateOfProcess(recorded, processTable())).toBe('alive');
  });

  test('a process is gone although nobody has collected its exit code', async () => {
    pretendPlatform(name);
    const parent = background('sh', ['-c', 'sleep 0.2 & echo $!; exec sleep 60']);
    await expect.poll(() => parent.lines()).toHaveLength(1);
    const [pid] = parent.lines();
    await expect.poll(() => processTable().find(pid)?.isZombie).toBe(true);
    expect([process.kill(pid, 0), stateOfProcess({ pid })]).toEqual([true, 'gone']);
  });

  test('a task crashes when its process ends', async () => {
    pretendPlatform(name);
    const [box, worker] = [sandbox(), background('sleep', ['60'])];
    await (await box.open()).record({ task_id: 't1', pid: worker.child.pid });
    expect(await box.task('t1')).toMatchObject({ crash: false });
    await worker.stop('SIGKILL');
    expect(await box.task('t1')).toMatchObject({ crash: true });
  });
});

test.runIf(HAS_PROC)('a process from before a reboot is gone', () => {
  expect(stateOfProcess({ ...identifyProcess(process.pid), boot_id: 'earlier' })).toBe('gone');
});

test('where a sandbox hides the table, the id alone decides', () => {
  const hidden = { ...processTable(), find: () => undefined };
  const recorded = identifyProcess(process.pid);
  expect(stateOfProcess(recorded, hidden)).toBe('alive');
  expect(stateOfProcess({ ...recorded, pid: spawnSync('true').pid }, hidden)).toBe('gone');
});

test('the padded columns and the state flags of a BSD ps are read', () => {
  const output = '    1     0     1 Ss   Mon Jan  5 09:00:00 2026    \n  812   400   400 Z+   \n';
  expect(parsePs(output)).toEqual([
    { pid: 1, parent: 0, group: 1, start: 'Mon Jan 5 09:00:00 2026', isZombie: false },
    { pid: 812, parent: 400, group: 400, start: '', isZombie: true },
  ]);
});

describe('on macOS', () => {
  test('a worker does not write to named pipes, whose end would never be reported', async () => {
    pretendPlatform('darwin');
    const box = sandbox();
    const command = [process.execPath, '-p', '[1, 2].map((fd) => fs.fstatSync(fd).isFIFO()).join()'];
    expect(await (await box.open()).run({ task_id: 't1', command })).toMatchObject({ exit_code: 0 });
    expect(box.read('ledger/logs/t1.log')).toContain('false,false');
  });

  // In a process of its own, because chokidar reads the platform as it loads.
  test('a file is watched through its folder alone, and not recursively', () => {
    const box = sandbox();
    const entryPoints = ['src/system/files/file-wakeups.ts'];
    const outfile = box.path('wakeups.cjs');
    buildSync({ entryPoints, outfile, bundle: true, platform: 'node' });
    box.write('project/node_modules/a/b');
    const script = `
      Object.defineProperty(process, 'platform', { value: 'darwin' });
      const [watch, calls] = [fs.watch, []];
      fs.watch = (path, options, ...rest) => {
        calls.push([path, Boolean(options.recursive)]);
        return watch(path, options, ...rest);
      };
      const finish = () => process.stdout.write(JSON.stringify(calls), () => process.exit());
      require('./wakeups.cjs')
        .watchFiles([path.resolve('project/out')], finish, new AbortController().signal)
        .then(() => setInterval(() => fs.writeFileSync('project/out', ''), 100));`;
    const calls = JSON.parse(
      execFileSync(process.execPath, ['-e', script], { cwd: box.root, timeout: 60_000 }),
    );
    expect(calls).toContainEqual([box.path('project'), false]);
    expect(calls.filter(([path, recursive]) => recursive || path.includes('node_modules'))).toEqual([]);
  });
});

test('on native Windows, what cannot work points to WSL, and the rest works', async () => {
  pretendPlatform('win32');
  const box = sandbox();
  const watcher = await box.open();
  await expect(watcher.run({ task_id: 't1', command: ['touch', 'ran'] })).rejects.toMatchObject({
    code: 'bad_input',
    message: expect.stringContaining('WSL'),
  });
  expect([existsSync(box.path('ran')), await collect(watcher.log())]).toEqual([false, []]);

  await watcher.record({ task_id: 't2', pid: process.pid, check: 'true' });
  expect(await box.task('t2')).toMatchObject({ crash: false });
  expect((await watcher.doctor()).warnings).toEqual([expect.stringContaining('WSL')]);

  box.marker('t2.done');
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', box.root);
  expect(JSON.stringify(await watcher.verify('t2'))).toMatch(/could not start sh.*WSL/);
});
