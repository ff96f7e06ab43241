import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { orUndefined } from '../debug.js';
import { readStart, readText } from '../files/read.js';

/** An install that changes no lock file. */
export interface FrozenInstall {
  readonly program: string;
  readonly lockFile: string;
  readonly command: string;
}

/** npm is last: its lock file is the one that gets into the others' projects by accident. */
const NODE_INSTALLS: readonly FrozenInstall[] = [
  { program: 'pnpm', lockFile: 'pnpm-lock.yaml', command: 'pnpm install --frozen-lockfile' },
  { program: 'bun', lockFile: 'bun.lock', command: 'bun install --frozen-lockfile' },
  { program: 'bun', lockFile: 'bun.lockb', command: 'bun install --frozen-lockfile' },
  { program: 'yarn', lockFile: 'yarn.lock', command: 'yarn install --frozen-lockfile' },
  { program: 'npm', lockFile: 'npm-shrinkwrap.json', command: 'npm ci' },
  { program: 'npm', lockFile: 'package-lock.json', command: 'npm ci' },
];
const LATER_YARN = { program: 'yarn', lockFile: 'yarn.lock', command: 'yarn install --immutable' };
const UV = { program: 'uv', lockFile: 'uv.lock', command: 'uv sync --frozen' };
const YARN_HEADER_BYTES = 1024;

/** What the lock files at the top of a folder call for. */
export function frozenInstallsIn(folder: string): FrozenInstall[] {
  return [nodeInstallIn(folder), existsSync(join(folder, UV.lockFile)) && UV].flatMap((each) => each || []);
}

export function nodeInstallIn(folder: string): FrozenInstall | undefined {
  if (!existsSync(join(folder, 'package.json'))) return undefined;
  const locked = NODE_INSTALLS.filter(({ lockFile }) => existsSync(join(folder, lockFile)));
  const declared = String(manifestIn(folder)?.packageManager);
  const manager = locked.find(({ program }) => declared.startsWith(`${program}@`)) ?? locked[0];
  const isLaterYarn =
    manager?.program === 'yarn' &&
    readStart(join(folder, 'yarn.lock'), YARN_HEADER_BYTES)?.includes('__metadata:');
  return isLaterYarn ? LATER_YARN : manager;
}

export function manifestIn(folder: string): Record<string, unknown> | undefined {
  const text = readText(join(folder, 'package.json'), LIMITS.settingsBytes)?.text;
  return orUndefined(() => Object(JSON.parse(text ?? '')));
}
