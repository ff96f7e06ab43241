import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { causeOf, WatcherError } from '../../domain/errors.js';
import { LIMITS } from '../../domain/limits.js';
import { readText } from '../../system/files/read.js';

export interface SettingsFile {
  readonly path: string;
  readonly bom: string;
  /** Empty if there is no such file. */
  readonly text: string;
}

export function readSettings(path: string): SettingsFile {
  // Strictly, because the text is written back: a byte that was guessed at would be lost.
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  const { text = '', problem } = readText(path, LIMITS.settingsBytes, decoder) ?? {};
  if (problem)
    throw new WatcherError('bad_input', `${path} ${problem} and was left as it is; correct it and try again`);
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  return { path, bom, text: text.slice(bom.length) };
}

/** Keeps the file's mode, and a link to it. A file with nothing left in it is removed, and so are its empty folders. */
export function writeSettings({ path, bom }: SettingsFile, text: string): void {
  try {
    if (text === '' && !lstatSync(path).isSymbolicLink()) {
      rmSync(path);
      removeEmptyFolders(dirname(path));
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileAtomic.sync(path, bom + text);
    }
  } catch (error) {
    throw new WatcherError('bad_input', `cannot write ${path}: ${causeOf(error)}; check its permissions`);
  }
}

/** Up to the client's own folder, such as `.pi`, and never beyond. */
function removeEmptyFolders(folder: string): void {
  if (!lstatSync(folder).isDirectory() || readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  if (!basename(folder).startsWith('.') && folder.includes('/.')) removeEmptyFolders(dirname(folder));
}
