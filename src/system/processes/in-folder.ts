import { spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { orUndefined } from '../debug.js';
import { isWithin } from '../gate/roots.js';
import { platform } from '../platform.js';
import { isThisOrAncestor } from './process.js';

const LSOF_MS = 10_000;

/** The processes that work in a folder, as far as this user can see. The caller and its shell do not count. */
export function processesIn(folder: string): number[] {
  const all = platform().processList === 'proc' ? fromProc() : fromLsof();
  return all.flatMap(([pid, cwd]) => (isWithin(cwd, folder) && !isThisOrAncestor(pid) ? pid : []));
}

function fromProc(): [pid: number, cwd: string][] {
  return (orUndefined(() => readdirSync('/proc')) ?? [])
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [Number(pid), orUndefined(() => readlinkSync(`/proc/${pid}/cwd`)) ?? '']);
}

function fromLsof(): [pid: number, cwd: string][] {
  const { stdout } = spawnSync('lsof', ['-d', 'cwd', '-F', 'n'], {
    cwd: '/',
    encoding: 'utf8',
    timeout: LSOF_MS,
  });
  return [...(stdout ?? '').matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)/gm)].map(([, pid, cwd = '']) => [
    Number(pid),
    cwd,
  ]);
}
