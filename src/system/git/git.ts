import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf, errnoOf, hasCode, WatcherError } from '../../domain/errors.js';
import { LIMITS, mebibytes } from '../../domain/limits.js';
import { withoutPasswords } from '../../domain/secrets/secrets.js';
import { findCheckout } from './checkout.js';
import { inheritedEnv } from './environment.js';

const CALL_MS = 30_000;
/** These run the user's hooks, which inherit whatever git was given. So they get nothing of ours. */
const RUNS_HOOKS =
  /^(worktree|submodule|checkout|switch|restore|reset|merge|commit|rebase|cherry-pick|branch|update-ref|fetch)$/;
/** Looking takes no lock, refreshes no index, and answers in English. A partial clone may fetch, but asks for no login. */
const JUST_LOOKING = {
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
  LC_ALL: 'C',
};
/** Whatever the user has configured, a diff runs no program and reads the same. */
const PLAIN_DIFF = [
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--ignore-submodules=none',
  '--find-renames',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];

/** Git in one folder. When it cannot answer, a call throws `git_unavailable` with the cause. */
export class Git {
  readonly folder: string;
  readonly #untilMs: number | undefined;
  readonly #env: Readonly<Record<string, string>>;

  /** `untilMs` limits all calls together; without it, each has 30 s. */
  constructor(folder: string, untilMs?: number, env: Readonly<Record<string, string>> = {}) {
    this.folder = folder;
    this.#untilMs = untilMs;
    this.#env = env;
  }

  text(...args: string[]): string {
    return this.run(args).stdout;
  }

  lines(...args: string[]): string[] {
    return this.text(...args)
      .split('\n')
      .filter(Boolean);
  }

  /** For a call with `-z`. */
  names(...args: string[]): string[] {
    return this.text(...args)
      .split('\0')
      .filter(Boolean);
  }

  /** For a call that reads a question from each line of its input. With none, git is not started. */
  answersTo(questions: readonly string[], ...args: string[]): string {
    return questions.length === 0 ? '' : this.run(args, [], `${questions.join('\n')}\n`).stdout;
  }

  /** For a question that exit 1 answers with no. */
  find(...args: string[]): string | undefined {
    const { code, stdout } = this.run(args, [1]);
    return code === 0 ? stdout.trim() : undefined;
  }

  commitOf(name: string): string | undefined {
    return this.find('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`);
  }

  isAncestor(commit: string, of: string): boolean {
    return commit === of || this.find('merge-base', '--is-ancestor', commit, of) !== undefined;
  }

  diff(...args: string[]): string {
    return this.text('-c', 'core.quotePath=false', 'diff', ...PLAIN_DIFF, ...args);
  }

  /** The paths in which two commits differ. A renamed file has both of its names. */
  pathsBetween(from: string, to: string): string[] {
    return this.names(
      'diff',
      '--name-only',
      '--no-renames',
      '--ignore-submodules=none',
      '-z',
      from,
      to,
      '--',
    );
  }

  /** `answers` are the exit codes, besides 0, that are no failure. */
  run(
    args: readonly string[],
    answers: readonly number[] = [],
    input?: string,
  ): { code: number; stdout: string } {
    const timeout = this.#untilMs === undefined ? CALL_MS : Math.round(this.#untilMs - Date.now());
    if (timeout <= 0) throw this.#unavailable('there was no time left to ask it');
    const isLooking = !RUNS_HOOKS.test(commandIn(args));
    const options = [
      ...(isLooking ? ['-c', 'core.fsmonitor=false'] : []),
      // A hook must not be shown a scratch index.
      ...(this.#env.GIT_INDEX_FILE ? ['-c', 'core.hooksPath=/dev/null'] : []),
      ...gitOptionsIn(this.folder),
    ];
    const { status, stdout, stderr, error } = spawnSync('git', [...options, ...args], {
      cwd: this.folder,
      env: { ...inheritedEnv(), ...(isLooking && JUST_LOOKING), ...this.#env },
      input,
      encoding: 'utf8',
      timeout,
      maxBuffer: LIMITS.gitOutputBytes,
    });
    if (error) throw this.#unavailable(this.#whyNotRun(error));
    if (status !== null && (status === 0 || answers.includes(status))) return { code: status, stdout };
    throw this.#unavailable(complaintIn(stderr) || `git ${commandIn(args)} failed and gave no reason`);
  }

  /** Lends a git whose new objects and index go to a temporary folder, so that the repository is not written to. */
  withScratch<Result>(use: (git: Git, indexFile: string) => Result): Result {
    const objects = this.text('rev-parse', '--path-format=absolute', '--git-path', 'objects').trim();
    return this.withIndex(use, (scratch) => ({
      GIT_OBJECT_DIRECTORY: scratch,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    }));
  }

  /** Lends a git with an empty index of its own, in a temporary folder. */
  withIndex<Result>(
    use: (git: Git, indexFile: string) => Result,
    envIn = (_scratch: string): Record<string, string> => ({}),
  ): Result {
    const scratch = mkdtempSync(join(tmpdir(), 'watcher-git-'));
    const env = { ...envIn(scratch), GIT_INDEX_FILE: join(scratch, 'index') };
    try {
      return use(new Git(this.folder, this.#untilMs, env), env.GIT_INDEX_FILE);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  #whyNotRun(error: Error): string {
    const known: Record<string, string> = {
      ENOENT: existsSync(this.folder) ? 'it is not installed, or not on PATH' : 'that folder is gone',
      ETIMEDOUT: 'it did not answer in time',
      ENOBUFS: `its answer is over the limit of ${mebibytes(LIMITS.gitOutputBytes)}`,
    };
    return known[errnoOf(error) ?? ''] ?? causeOf(error);
  }

  #unavailable(cause: string): WatcherError {
    return new WatcherError('git_unavailable', `git could not be asked in ${this.folder}: ${cause}`);
  }
}

/** For a `catch`: why git could not be asked. Any other error is thrown on. */
export function gitProblemIn(error: unknown): string {
  if (!hasCode(error, 'git_unavailable')) throw error;
  return error.message;
}

/** What any git that is started in this folder needs. */
export function gitOptionsIn(folder: string): string[] {
  return isBareRepository(folder) ? ['--git-dir', folder] : [];
}

function commandIn(args: readonly string[]): string {
  return args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c') ?? '';
}

/**
 * Under `safe.bareRepository=explicit`, git has to be told of one. That setting guards against a bare repository that was
 * committed inside another, so such a one does not count.
 */
function isBareRepository(folder: string): boolean {
  if (!['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)))) return false;
  return (findCheckout(folder)?.commonDir ?? folder) === folder;
}

/** In one line, and without the warnings that came before it. */
function complaintIn(stderr: string): string {
  const start = Math.max(stderr.search(/^(fatal|error):/m), 0);
  return withoutPasswords(stderr.slice(start)).replace(/\s+/g, ' ').trim().slice(0, LIMITS.nameChars);
}
