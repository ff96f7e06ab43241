import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../domain/limits.js';
import { readText } from '../files/read.js';
import { makeFolder } from './anchor.js';

/** Creates a folder that git ignores. It must hold nothing but our own files. */
export function prepareIgnoredFolder(folder: string): void {
  makeFolder(folder);
  ignore(folder, ['*']);
}

/** A `.gitignore` that we create ignores itself too, except at the root, where people will add to it. */
export function ignore(folder: string, patterns: readonly string[], root?: string): void {
  const file = join(folder, '.gitignore');
  const { text = '', problem } = readText(file, LIMITS.settingsBytes) ?? {};
  if (problem) return;

  const present = text.split('\n').map((line) => line.trim());
  const wanted = text !== '' || folder === root ? patterns : [...patterns, '/.gitignore'];
  const missing = wanted.filter((pattern) => !present.includes(pattern));
  if (missing.length > 0) appendFileSync(file, `${/[^\n]$/.test(text) ? '\n' : ''}${missing.join('\n')}\n`);
}

/** As a full disk leaves it: created, and never written. */
export function hasEmptyGitignore(folder: string): boolean {
  return statSync(join(folder, '.gitignore'), { throwIfNoEntry: false })?.size === 0;
}
