// Whole processes, timed in turn, so that whatever else the machine does falls on all of them alike.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { percentile } from './figures.mjs';

export interface Call {
  readonly program?: string;
  readonly args: readonly string[];
  readonly input?: string;
  readonly cwd?: string;
}

/** Gives the call for a round, and may prepare for it. */
export type Contender = (round: number) => Call;

// It would add the same 40 ms to every start, and flatter each ratio.
const { NODE_EXTRA_CA_CERTS: _, ...plainEnv } = process.env;
/** With a cache of bytecode that starts empty, and is not the user's. */
export const env = { ...plainEnv, XDG_CACHE_HOME: mkdtempSync(join(tmpdir(), 'watcher-bench-cache-')) };
process.once('exit', () => rmSync(env.XDG_CACHE_HOME, { recursive: true }));

export const REPORT_USAGE = ['--require', resolve('bench/programs/report-usage.cjs')];
export const emptyProcess: Contender = () => ({ args: [resolve('bench/programs/empty.cjs')] });

export function watcher(workspace: string, ...args: string[]): Call {
  return { args: [resolve('bin/watcher.js'), '-C', workspace, ...args] };
}

export function run({ program = process.execPath, args, input, cwd }: Call): { ms: number; stdout: string } {
  const startMs = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { env, input, cwd, maxBuffer: 2 ** 29 });
  const ms = performance.now() - startMs;
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`);
  return { ms, stdout: String(stdout) };
}

export function medianMs<Name extends string>(
  contenders: Record<Name, Contender>,
  rounds: number,
): Record<Name, number> {
  const all = Object.entries<Contender>(contenders).map(([name, call]) => ({
    name,
    call,
    ms: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) for (const { call, ms } of all) ms.push(run(call(round)).ms);
  return Object.fromEntries(all.map(({ name, ms }) => [name, percentile(ms, 0.5)])) as Record<Name, number>;
}

export function peakMegabytes({ args, input }: Call): number {
  const { output } = spawnSync(process.execPath, [...REPORT_USAGE, ...args], {
    env,
    input,
    stdio: ['pipe', 'ignore', 'inherit', 'pipe'],
  });
  return (JSON.parse(String(output[3])).peakKiB * 1024) / 1e6;
}

export async function inTemporaryFolder(work: (folder: string) => void | Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'watcher-bench-'));
  try {
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
