import type { Command } from 'commander';
import type { CleanReport } from '../../index.js';
import { oneLine } from '../../views/text.js';
import { defineCommand, reporting } from '../command.js';

export function addClean(program: Command): void {
  defineCommand(
    program,
    'clean',
    'remove the finished worktrees and merged branches of --worktree, and old logs',
    ['watcher clean --dry-run', 'watcher clean'],
  )
    .option('--dry-run', 'say what would be removed, and remove nothing')
    .action(reporting(({ watcher, flags }) => watcher.clean(flags), describe));
}

const MOST_PATHS_SHOWN = 10;

function describe({ dry_run, removed, saved, kept, expired }: CleanReport): string[] {
  const [saving, removing] = dry_run ? ['would save', 'would remove'] : ['saved', 'removed'];
  const lines = [
    ...saved.map(
      (each) =>
        `${each.task_id}: ${saving} ${contentsOf(each)} for 30 days; get it back with: ${each.restore}`,
    ),
    ...removed.map(({ task_id, kind, name }) => `${task_id}: ${removing} the ${kind} ${name}`),
    ...keptLines(kept),
    ...expired.map((place) => `${removing} ${place}, which was saved over 30 days ago`),
  ];
  return lines.length > 0 ? lines.map(oneLine) : ['There is nothing to remove.'];
}

/** A reason that several share, as the open tasks do, is given once. */
function keptLines(kept: CleanReport['kept']): string[] {
  return [...new Set(kept.map(({ reason }) => reason))].map((reason) => {
    const alike = kept.filter((each) => each.reason === reason);
    const what = alike.length > 1 ? 'each' : alike[0]?.name;
    return `${alike.map(({ task_id }) => task_id).join(', ')}: kept ${what}: ${reason}`;
  });
}

function contentsOf({ kind, names }: CleanReport['saved'][number]): string {
  if (kind === 'commit') return `the commit ${names[0]?.slice(0, 12)}`;
  if (names.length <= MOST_PATHS_SHOWN) return names.join(', ');
  const tops = [...new Set(names.map((name) => name.replace(/\/.*/s, '/')))];
  const more = tops.length > MOST_PATHS_SHOWN ? ', ...' : '';
  return `${names.length} files (${tops.slice(0, MOST_PATHS_SHOWN).join(', ')}${more})`;
}
