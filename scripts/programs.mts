import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Browser } from 'playwright-core';

// What the dashboard's tests, its benchmark and its screenshot run.

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Debian keeps it where only root's PATH looks. */
export function findPgBouncer(): string | undefined {
  return findProgram('pgbouncer') ?? ['/usr/sbin/pgbouncer'].find(existsSync);
}

export function findChromium(): string | undefined {
  return process.env.CHROMIUM || findProgram('chromium', 'chromium-browser', 'google-chrome');
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not on PATH; install it, or set CHROMIUM to its path');
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', '--disable-lcd-text'] });
}

/** The built `watcher serve`, on a free port unless the flags name one. */
export async function startDashboard(
  workspace: string,
  flags: readonly string[] = [],
  env = process.env,
): Promise<{ url: string; port: number; stop(): Promise<number | null> }> {
  const args = [resolve('bin/watcher.js'), 'serve', '--port', '0', '--json', ...flags];
  const server = spawn(process.execPath, args, {
    cwd: workspace,
    env: { ...env, WATCHER_WORKSPACE: workspace },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit').then(([code]) => code);
  const { value = '{}' } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  const { url, port } = JSON.parse(value);
  if (!url) throw new Error(`watcher serve did not start: ${value}`);
  return {
    url,
    port,
    stop() {
      server.kill();
      return exited;
    },
  };
}

/** Git has had reftable since 2.45. NEW_GIT names one, where that on the PATH is older. */
export function findGitWithReftable(): string | undefined {
  const git = process.env.NEW_GIT ?? findProgram('git');
  const [major = 0, minor = 0] = git
    ? (execFileSync(git, ['--version'], { encoding: 'utf8' }).match(/\d+/g) ?? []).map(Number)
    : [];
  return major > 2 || minor >= 45 ? git : undefined;
}
