import type { Work } from '../../domain/ledger/events.js';
import { ledgerTime } from '../../domain/time.js';
import type { Git } from './git.js';
import type { Span } from './past-commits.js';

// Where branches left their bases, and what they have changed since. Git is asked about all of them at once.

/** A span, with the commits in it that no base has. */
export interface OwnSpan extends Span {
  readonly commits: number;
  /** Of its tip, in seconds. */
  readonly time: string | undefined;
}

export interface Head {
  readonly tip: string;
  /** Where the bases stood at its dispatch. */
  readonly basesAtStart: readonly string[];
}

type Graph = ReadonlyMap<string, { time: string; parents: string[] }>;

/** A commit's id, or a file with its counts. A renamed file has two names, and a binary one no counts. */
const NUMSTAT = /([0-9a-f]+)\0|([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

/** Undefined for a head whose history is not plain: its base was rewritten, or it has no single fork. */
export function ownSpans(
  git: Git,
  heads: readonly Head[],
  bases: readonly string[],
): (OwnSpan | undefined)[] {
  const graph = commitsBeyond(
    git,
    heads.flatMap(({ tip, basesAtStart }) => [tip, ...basesAtStart]),
    bases,
  );
  const firsts = [...graph.keys()].filter((id) => !graph.get(id)?.parents.some((each) => graph.has(each)));
  // `rev-list` goes by dates, so after a wrong clock it may list commits that a base has. `merge-base` is exact.
  const surelyOwn = new Set(firsts.length > 0 ? independent(git, [...firsts, ...bases]) : []);
  const doubtful = firsts.filter((id) => !surelyOwn.has(id) || graph.get(id)?.parents.length === 0);

  return heads.map(({ tip, basesAtStart }) => {
    const reached = new Set([tip]);
    for (const id of reached) for (const parent of graph.get(id)?.parents ?? []) reached.add(parent);
    if (basesAtStart.some((id) => graph.has(id)) || doubtful.some((id) => reached.has(id))) return undefined;
    // A branch that has merged its base meets it more than once.
    const met = [...reached].filter((id) => !graph.has(id));
    const [fork, another] = met.length > 1 ? independent(git, met) : met;
    if (fork === undefined || another) return undefined;
    return { fork, tip, commits: reached.size - met.length, time: graph.get(tip)?.time };
  });
}

function commitsBeyond(git: Git, tips: readonly string[], bases: readonly string[]): Graph {
  const asked = [...tips, ...bases.map((base) => `^${base}`)];
  const lines = git.answersTo(asked, 'rev-list', '--ignore-missing', '--timestamp', '--parents', '--stdin');
  return new Map(
    (lines.match(/.+/g) ?? []).map((line) => {
      const [time = '', id = '', ...parents] = line.split(' ');
      return [id, { time, parents }];
    }),
  );
}

/** Those that are no ancestor of another. */
function independent(git: Git, commits: readonly string[]): string[] {
  return git.lines('merge-base', '--independent', ...commits);
}

export interface Measured {
  readonly work: Omit<Work, 'base'>;
  /** A renamed file has both of its names. */
  readonly paths: string[];
}

export function measureSpans(git: Git, spans: readonly OwnSpan[]): Measured[] {
  const pairs = spans.flatMap(({ fork, tip }) => (fork === tip ? [] : `${tip} ${fork}`));
  const flags = ['--always', '-r', '--numstat', '--find-renames', '--ignore-submodules=none', '-z'];
  const diffs: RegExpExecArray[][] = [];
  for (const entry of git.answersTo(pairs, 'diff-tree', '--stdin', ...flags).matchAll(NUMSTAT)) {
    if (entry[1]) diffs.push([]);
    else diffs.at(-1)?.push(entry);
  }
  return spans.map(({ fork, tip, commits, time }) => {
    const files = (fork !== tip && diffs.shift()) || [];
    const sum = (column: number): number => files.reduce((all, file) => all + (Number(file[column]) || 0), 0);
    const counts = { commits, files: files.length, insertions: sum(2), deletions: sum(3) };
    const committed_at = time && ledgerTime(Number(time) * 1000);
    return {
      work: { fork, tip, ...counts, merged: false, ...(committed_at && { committed_at }) },
      paths: files.flatMap((file) => file.slice(4).filter(Boolean)),
    };
  });
}
