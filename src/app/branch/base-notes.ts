import { findCheckout, mainCheckoutOf } from '../../system/git/checkout.js';
import { Git } from '../../system/git/git.js';
import { currentBranch, type Refs } from '../../system/git/refs.js';
import { plural, shellWord } from '../../views/text.js';

interface NewBranch {
  readonly repo: string;
  readonly base: string;
  /** Where the caller is. Undefined if it has named the base. */
  readonly chosenFrom: string | undefined;
}

/** Why the base of a new branch may not be the one that the caller has in mind. */
export function doubtsAboutBase(refs: Refs, { repo, base, chosenFrom }: NewBranch): string[] {
  const doubts = [whyBehind(refs, repo, base), chosenFrom && whyUnexpected(refs, repo, base, chosenFrom)];
  return doubts.flatMap((doubt) => doubt || []);
}

function whyBehind(refs: Refs, repo: string, base: string): string | undefined {
  const mayLag = refs.hasLocal(base) && refs.copiesOf(base).length > 1;
  const lag = mayLag ? lagOf(new Git(repo), base) : undefined;
  return lag && `the base ${lag.words}; bring it up to date, or give --base ${shellWord(lag.upstream)}`;
}

/** Undefined unless a local branch lacks commits that were fetched from its upstream, or else from `origin`. */
export function lagOf(git: Git, branch: string): { upstream: string; words: string } | undefined {
  const local = `refs/heads/${branch}`;
  const tracked =
    git.text('for-each-ref', '--format=%(upstream)', local).trim() || `refs/remotes/origin/${branch}`;
  const behind = git.commitOf(tracked)
    ? Number(git.text('rev-list', '--count', `${local}..${tracked}`, '--'))
    : 0;
  const upstream = tracked.replace(/^refs\/\w+\//, '');
  return behind > 0
    ? { upstream, words: `${branch} is ${plural(behind, 'commit')} behind ${upstream}` }
    : undefined;
}

function whyUnexpected(refs: Refs, repo: string, base: string, from: string): string | undefined {
  const checkout = findCheckout(from);
  const git = checkout && mainCheckoutOf(checkout) === repo ? new Git(checkout.root) : undefined;
  const here = git && (currentBranch(git) ?? git.commitOf('HEAD'));
  if (here !== undefined && here !== base && here !== refs.basesFor(base)[0]?.commit)
    return `the base is ${base}, and you are on ${here}; to start from there, give --base HEAD`;
  const [trunk] = refs.likelyBasesFor(base);
  return (
    trunk &&
    `the base is ${base}, which the main checkout is on; to start from ${trunk.name}, give --base ${shellWord(trunk.name)}`
  );
}
