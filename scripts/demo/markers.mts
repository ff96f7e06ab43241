// Workers that another program starts, and that leave marker files.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { step } from './step.mjs';

interface Job {
  id: string;
  agent: string;
  title: string;
  /** A shell script. `$M` is the path of its markers, less the ending. */
  worker: string;
}

function report(artifact: string): string {
  const verification = { command: `wc -l ${artifact}`, exit_code: 0 };
  return `echo '${JSON.stringify({ summary: 'Done.', artifacts: [artifact], verification })}' > "$M.result.json"`;
}

const JOBS: Job[] = [
  {
    id: 'finishes',
    agent: 'codex',
    title: 'Fix the login test',
    worker: `sleep 0.3; echo fixed > login.js; ${report('login.js')}; touch "$M.done"`,
  },
  {
    id: 'claims-done',
    agent: 'gemini',
    title: 'Write the upgrade guide',
    worker: `sleep 0.4; ${report('guide.md')}; touch "$M.done"`,
  },
  {
    id: 'fails',
    agent: 'gemini',
    title: 'Translate the release notes',
    worker: `sleep 0.6; echo '{"reason":"rate limit","exit_code":1}' > "$M.failure-envelope.json"; exit 1`,
  },
  {
    id: 'crashes',
    agent: 'claude',
    title: '주간 매출 보고서 작성',
    // The outer shell is the supervisor; the inner one delivers and is then killed.
    worker: `sleep 0.9; sh -c 'echo "{}" > "$M.result.json"; kill -9 $$' || touch "$M.supervisor-crash-marker.json"`,
  },
  { id: 'keeps-running', agent: 'codex', title: 'Migrate the database', worker: 'exec sleep 60' },
];

const GIVE_UP_MS = 100_000;
const launcher = resolve('bin/watcher.js');
const workspace = mkdtempSync(join(tmpdir(), 'watcher-demo-'));
const options = { cwd: workspace, env: { ...process.env, WATCHER_WORKSPACE: workspace } };
const children: ChildProcess[] = [];

function watcher(...args: string[]): void {
  execFileSync(process.execPath, [launcher, ...args], { ...options, stdio: 'inherit' });
}

function dispatch({ id, agent, title, worker }: Job): void {
  const launchedAt = new Date().toISOString();
  const env = { ...options.env, M: join('ledger', 'events', id) };
  const child = spawn('sh', ['-c', worker], { ...options, env, stdio: 'ignore' });
  children.push(child);
  watcher('record', id, '--agent', agent, '--title', title, '--pid', String(child.pid), '--at', launchedAt);
}

try {
  // The first worker may finish before the first `record` has made this.
  mkdirSync(join(workspace, 'ledger', 'events'), { recursive: true });
  const watch = spawn(process.execPath, [launcher, 'watch'], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: GIVE_UP_MS,
  });
  children.push(watch);
  const lines = createInterface({ input: watch.stdout })[Symbol.asyncIterator]();
  const ready = await lines.next();

  step('Any other worker will do. A dispatcher launches five, and calls `watcher record` for each');
  JOBS.forEach(dispatch);

  step('`watcher watch` sees the files that they leave');
  console.log(ready.value);
  const awaited = new Set(['finishes  done', 'claims-done  done', 'fails  failure', 'crashes  ready+crash']);
  for await (const line of lines) {
    console.log(line);
    for (const change of awaited) if (stripVTControlCharacters(line).includes(change)) awaited.delete(change);
    if (awaited.size === 0) break;
  }
  if (awaited.size > 0) throw new Error(`the watcher never reported: ${[...awaited].join(', ')}`);

  step('A person types `watcher status`');
  watcher('status');

  step('The next agent session starts with `watcher briefing` in its context');
  watcher('briefing');

  step('Two workers say "done". `watcher adjudicate` looks at the facts');
  const gate = spawnSync(process.execPath, [launcher, 'adjudicate', 'finishes', 'claims-done'], {
    ...options,
    stdio: 'inherit',
  });
  if (gate.status !== 1) throw new Error('the gate should have refused one of the two');
} finally {
  const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
  rmSync(workspace, { recursive: true, force: true });
}
