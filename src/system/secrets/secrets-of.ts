import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { LIMITS } from '../../domain/limits.js';
import { Secrets } from '../../domain/secrets/secrets.js';
import { type Secret, secretsIn, type Variable, variablesOf } from '../../domain/secrets/values.js';
import { orUndefined } from '../debug.js';
import { listFolder, readText } from '../files/read.js';
import { forAMoment } from '../for-a-moment.js';
import { findCheckout, foldersUpFrom, inMainCheckout } from '../git/checkout.js';
import { Fingerprints } from './fingerprints.js';

/** A child process, or other work that has a folder. */
export interface Work {
  readonly cwd: string;
  readonly command?: readonly string[];
  /** Beside this process's own. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The default is its `WATCHER_WORKSPACE`. */
  readonly workspace?: string;
  readonly otherFolders?: readonly string[];
  /** Ids, paths and commands that are stored already, and have to keep their meaning. */
  readonly names?: object;
}

/** How soon a `.env` file that a running command makes is known. */
const LOOK_AGAIN_MS = 100;

const ofEnvironment = forAMoment(() => secretsIn(Object.entries(process.env)));
const ofFolder = eachForAMoment((folder) => secretsIn(variablesInFiles(folder)));
const foldersAround = eachForAMoment(foldersWithEnv);
const fingerprintsOf = eachForAMoment((workspace) => new Fingerprints(workspace));

/** `secretsOf({ cwd, command }).mask(output)` is what may be stored or shown of a child process's output. */
export function secretsOf(work: Work, earlier: readonly Secret[] = []): Secrets {
  const { cwd, command = [], env = {}, otherFolders = [], names } = work;
  const workspace = workspaceOf(work);
  const folders = new Set([cwd, workspace ?? cwd, ...otherFolders].flatMap(foldersAround));
  const given = secretsIn([...Object.entries(env), ...variablesOf(command)]);
  const found = ofEnvironment().concat(...Array.from(folders, ofFolder), given);
  const added =
    earlier.length === 0 ? found : found.filter(({ text }) => earlier.every((old) => old.text !== text));
  const fingerprints = workspace === undefined ? undefined : fingerprintsOf(workspace);
  let named: string | undefined;
  return new Secrets(earlier.concat(added), {
    recognise: (text) => fingerprints?.recognise(text) ?? [],
    names: () => (named ??= JSON.stringify([...folders, names])),
  });
}

/** Lets the workspace's later commands mask these secrets, whatever their own environments have. */
export function remember(workspace: string, { known }: Secrets): void {
  fingerprintsOf(workspace).add(known);
}

/** The secrets of a command that is about to run, kept up to date while it does. They are remembered. */
export function followSecrets(work: Work): () => Secrets {
  const workspace = workspaceOf(work);
  const look = (earlier?: Secrets): Secrets => {
    const found = secretsOf(work, earlier?.known);
    if (workspace !== undefined && found.known.length !== earlier?.known.length) remember(workspace, found);
    return found;
  };
  let [secrets, dueMs] = [look(), 0];
  return () => {
    if (performance.now() >= dueMs) [secrets, dueMs] = [look(secrets), performance.now() + LOOK_AGAIN_MS];
    return secrets;
  };
}

function workspaceOf({ workspace, env }: Work): string | undefined {
  return workspace ?? env?.WATCHER_WORKSPACE ?? (process.env.WATCHER_WORKSPACE || undefined);
}

function eachForAMoment<Answer>(ask: (key: string) => Answer): (key: string) => Answer {
  const answers = forAMoment(() => new Map<string, Answer>());
  return (key) => {
    const answer = answers().get(key) ?? ask(key);
    answers().set(key, answer);
    return answer;
  };
}

const ENV_FILE = /^\.env(rc|[.-].+)?$|\.env$/;
const TEMPLATE = /\b(example|sample|template|dist)\b/;

/** The folder and those above it in its checkout, and the same ones in the main checkout. */
function foldersWithEnv(folder: string): string[] {
  if (!orUndefined(() => statSync(folder).isDirectory())) return [];
  const checkout = findCheckout(folder);
  if (!checkout) return [folder];
  const own = [...foldersUpFrom(folder)].filter((each) => each.startsWith(checkout.root));
  return checkout.linked ? [...own, ...own.map((each) => inMainCheckout(each, checkout))] : own;
}

function variablesInFiles(folder: string): Variable[] {
  return listFolder(folder)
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
