import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { orUndefined } from '../debug.js';
import { listFolder } from '../files/read.js';
import { isWithin } from '../gate/roots.js';
import { platform } from '../platform.js';
import { isThisOrAncestor } from './process.js';

const LSOF_MS = 10_000;

/** The processes that work in a folder, as far as this user can see. The caller and its shell do not count. */
export function processesIn(folder: string): number[] {
  const all = platform().processList === 'proc' ? fromProc() : fromLsof();
  const inside = all.flatMap(([pid, path]) => (isWithin(path, folder) ? pid : []));
  return [...new Set(inside)].filter((pid) => !isThisOrAncestor(pid));
}

/** With their open files, since a server often leaves the folder that it was started in. */
function fromProc(): [pid: number, path: string][] {
  return listFolder('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) =>
      ['cwd', ...listFolder(`/proc/${pid}/fd`).map((fd) => `fd/${fd}`)].map((link): [number, string] => [
        Number(pid),
        orUndefined(() => readlinkSync(`/proc/${pid}/${link}`)) ?? '',
      ]),
    );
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
