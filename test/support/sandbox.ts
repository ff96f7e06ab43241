import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openWatcher } from '../../src/index.js';
import { COMMAND_TIMEOUT_MS, LAUNCHER, runInResident, suitsResident } from './resident.js';

export { LAUNCHER };
export const LEDGER = 'ledger/delegations.jsonl';

export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000);
export const jsonl = (...lines: unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
export const parseJsonl = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'watcher test ')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A process that is ended with the test. */
export function background(command: string, args: string[], options = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const exited = once(child, 'exit').then(([code]) => code);
  const closed = once(child, 'close').then(([code]) => code);
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => child.kill(signal) && exited;
  onTestFinished(async () => void (await stop()));
  return { child, output, closed, stop, lines: () => parseJsonl(output.stdout) };
}

type RunOptions = { cwd?: string; input?: string; env?: object };

/** An empty workspace with a HOME of its own, and a space in its path. */
export function sandbox() {
  const root = temporaryFolder();
  const env = { ...process.env, HOME: temporaryFolder() };
  const path = (relative: string) => join(root, relative);

  const write = (relative: string, content: string | Uint8Array = '', modified?: Date) => {
    mkdirSync(dirname(path(relative)), { recursive: true });
    writeFileSync(path(relative), content);
    if (modified) utimesSync(path(relative), modified, modified);
  };
  /** In a process of its own, for a test that is about the process. */
  const launch = (args: string[], options: RunOptions = {}) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [LAUNCHER, ...args], {
      cwd: options.cwd ?? root,
      input: options.input,
      env: { ...env, ...options.env },
      encoding: 'utf8',
      timeout: COMMAND_TIMEOUT_MS,
      maxBuffer: 2 ** 28,
    });
    return { code: status, stdout, stderr };
  };
  const run = (args: string[], options: RunOptions = {}) => {
    const command = { args, cwd: options.cwd ?? root, env: { ...env, ...options.env } };
    return options.input === undefined && suitsResident(command)
      ? runInResident(command)
      : launch(args, options);
  };
  const open = async () => {
    const watcher = await openWatcher({ workspace: root });
    onTestFinished(() => watcher.dispose());
    return watcher;
  };

  return {
    root,
    env,
    path,
    write,
    run,
    launch,
    open,
    read: (relative: string) => readFileSync(path(relative), 'utf8'),
    remove: (relative: string) => rmSync(path(relative), { recursive: true }),
    marker: (name: string, content = '', modified?: Date) =>
      write(`ledger/events/${name}`, content, modified),
    json: (args: string[], options = {}) => JSON.parse(run([...args, '--json'], options).stdout),
    start: (args: string[]) => background(process.execPath, [LAUNCHER, ...args], { cwd: root, env }),
    shell: (script: string, ...args: string[]) =>
      background('sh', ['-c', script, ...args], { cwd: root, env }),
    task: async (id: string) => (await (await open()).status(id)).tasks[0],
    git: (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: root,
        env,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
  };
}
