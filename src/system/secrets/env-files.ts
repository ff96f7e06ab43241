import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { LIMITS } from '../../domain/limits.js';
import type { Variable } from '../../domain/secrets/values.js';
import { orUndefined } from '../debug.js';
import { readText } from '../files/read.js';
import { findCheckout, foldersUpFrom, inMainCheckout } from '../git/checkout.js';

const ENV_FILE = /^\.env(rc|[.-].+)?$|\.env$/;
const TEMPLATE = /\b(example|sample|template|dist)\b/;

/** The folder and those above it in its checkout, and the same ones in the main checkout. */
export function foldersWithEnv(folder: string): string[] {
  if (!orUndefined(() => statSync(folder).isDirectory())) return [];
  const checkout = findCheckout(folder);
  if (!checkout) return [folder];
  const own = [...foldersUpFrom(folder)].filter((each) => each.startsWith(checkout.root));
  return checkout.linked ? [...own, ...own.map((each) => inMainCheckout(each, checkout))] : own;
}

export function variablesInFiles(folder: string): Variable[] {
  return (orUndefined(() => readdirSync(folder)) ?? [])
    .filter((name) => ENV_FILE.test(name) && !TEMPLATE.test(name))
    .flatMap((name) => variablesIn(readText(join(folder, name), LIMITS.settingsBytes)?.text ?? ''));
}

/** Each line counts by itself too: `cat .env` also shows a value that is commented out, or set again further down. */
function variablesIn(text: string): Variable[] {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^[\s#]+/, ''));
  return [text, ...lines]
    .flatMap((part) => Object.entries(parseEnv(part)))
    .filter(([name]) => !name.includes('\n'));
}
