import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { BranchFinding } from '../../domain/gate/findings.js';

const GIT_TIMEOUT_MS = 20_000;

export interface BranchQuestion {
  readonly name: string;
  readonly since: string;
  /** Where the branch stood before the worker was launched, if that is known. */
  readonly tipAtDispatch: string | undefined;
  readonly cwd: string;
}

/** Every name is given to git as a full ref, so none can pass for an option. */
export async function inspectBranch({
  name,
  since,
  tipAtDispatch,
  cwd,
}: BranchQuestion): Promise<BranchFinding> {
  const git = async (...args: string[]): Promise<string[] | undefined> => {
    const result = await promisify(execFile)('git', args, { cwd, timeout: GIT_TIMEOUT_MS }).catch(
      () => undefined,
    );
    return result?.stdout.split('\n').filter(Boolean);
  };
  const own = [`refs/heads/${name}`, `refs/remotes/origin/${name}`];
  const trunks = ['main', 'master', 'trunk', 'develop'].flatMap((trunk) => [
    `refs/heads/${trunk}`,
    `refs/remotes/origin/${trunk}`,
  ]);
  const refs = (await git('for-each-ref', '--format=%(refname)', ...own, ...trunks)) ?? [];
  const ref = own.find((candidate) => refs.includes(candidate));
  if (!ref) return { name, exists: false, newCommits: 0 };

  const bases = trunks.includes(ref) ? [] : trunks.filter((trunk) => refs.includes(trunk));
  const excluded = [...bases, ...(tipAtDispatch ? [tipAtDispatch] : [])].map((base) => `^${base}`);
  const sinceSeconds = Math.floor(Date.parse(since) / 1000);
  const [[count = '0'] = [], containing = [], moves = []] = await Promise.all([
    git('rev-list', '--count', '--ignore-missing', `--max-age=${sinceSeconds}`, ref, ...excluded, '--'),
    bases.length > 0 ? git('for-each-ref', '--format=%(refname:short)', `--contains=${ref}`, ...bases) : [],
    git('reflog', 'show', '--format=%H %ct %gs', ref, '--'),
  ]);
  // Once merged, a branch's commits look like the trunk's. Only its reflog still knows which were made on it.
  const dispatchMove = moves.findIndex(
    (move) => tipAtDispatch !== undefined && move.startsWith(tipAtDispatch),
  );
  const made = moves.slice(0, dispatchMove === -1 ? undefined : dispatchMove).filter((move) => {
    const [, seconds, action] = move.split(' ');
    return Number(seconds) >= sinceSeconds && action === 'commit:';
  });
  return {
    name,
    exists: true,
    newCommits: containing.length > 0 ? made.length : Number(count),
    mergedInto: containing[0],
  };
}
