import { listed } from '../../domain/gate/rules/branch-rules.js';
import type { Entry, Trials } from '../../domain/landing/chain.js';
import type { Work } from '../../domain/ledger/events.js';
import type { Task } from '../../domain/tasks/task.js';
import { filesInTheWay } from '../../system/git/fast-forward.js';
import { Git } from '../../system/git/git.js';
import { mergeTrees, trialCommit } from '../../system/git/trial-commits.js';
import { paragraphs } from '../../views/feedback.js';
import type { LandReport } from '../../views/land-report.js';
import { oneLine, shorten } from '../../views/text.js';
import type { Context } from '../context.js';
import { copyIgnoredArtifacts } from '../gate/branch-trial.js';
import { checkCommit } from '../gate/run-check.js';
import { readNotes } from './notes.js';
import type { Stacking } from './stacks.js';

/** A task that may land, as it was when that was decided. */
export interface Candidate extends Entry, Pick<Stacking, 'footing'> {
  readonly task: Task;
  readonly work: Work;
}

/** One `land` call: what it was asked, and what it has to report so far. */
export interface Errand {
  readonly context: Context;
  readonly dry_run: boolean;
  readonly squash: boolean;
  readonly signal?: AbortSignal;
  say(line: string): void;
  readonly report: LandReport;
}

/** A key may want its passphrase, or a touch. */
const SIGNING_MS = 600_000;

/** Merges and checks for one base. `checkout` is the folder that has it, if one does. */
export function trialsFor(
  errand: Errand,
  repo: string,
  base: string,
  checkout: string | undefined,
): Trials<Candidate> {
  const { context, squash, signal, say, report } = errand;
  // The identity, the key and the merge drivers may be set for that folder alone.
  const git = new Git(checkout ?? repo);
  const signing = git.find('config', '--type=bool', 'commit.gpgSign') === 'true' ? ['--gpg-sign'] : [];
  const cutShort = readNotes(context).flatMap(
    (note) => (note.repo === repo && git.commitOf(note.commit)) || [],
  );
  const inTheWayOf = checkout === undefined ? () => [] : filesInTheWay(checkout, cutShort);
  return {
    merge(onto, candidate, after) {
      const { tip, fork, footing } = candidate;
      if (!footing.includes(fork) && bringsMore(git, onto, fork)) return { reason: 'parent_not_landed' };
      // A parent that was squashed is no ancestor, and git would take its changes for this task's.
      const unseen = footing.filter((commit) => !git.isAncestor(commit, onto));
      const ours = unseen.length > 0 ? trialCommit(git, `${onto}^{tree}`, [onto, ...unseen]) : onto;
      const { tree, conflicts } = mergeTrees(git, ours, tip);
      if (conflicts.length > 0) return { reason: 'conflict', files: conflicts, after };
      const owners = inTheWayOf(git.pathsBetween(onto, tree));
      if (owners.length > 0) {
        const why = `it would overwrite ${listed(owners)} in ${checkout}; commit or move what you have there`;
        return { reason: 'base_busy', why };
      }
      const parents = squash ? ['-p', onto] : ['-p', onto, '-p', tip];
      const message = context.secrets.of(candidate.task).mask(messageFor(git, candidate, base, squash));
      const signer = new Git(git.folder, Date.now() + SIGNING_MS);
      return signer.run(['commit-tree', ...signing, ...parents, tree], [], message).stdout.trim();
    },

    async check({ commit, name, holds }, commands, { id, task }) {
      say(`${base}: checking ${name}`);
      const outcomes = await checkCommit(
        context,
        { repo, commit, task_id: id, commands },
        {
          signal,
          label: `the check of ${name}`,
          env: { WATCHER_ATTEMPT: String(task.attempt.number) },
          onWait: () => say(`${base}: waiting for other checks of ${repo}`),
          furnish(folder) {
            for (const each of holds) copyIgnoredArtifacts(context, each.task, folder);
          },
        },
      );
      report.checks_run += outcomes.length;
      const index = outcomes.findIndex(({ result }) => result !== 'passed');
      // A set-up that fails stands in the place of the first command.
      const [failed, check] = [outcomes[index], commands[index]];
      if (!failed || !check) return undefined;
      const detail = `${failed.source === 'setup' ? 'the set-up ' : ''}\`${failed.command}\` ${failed.detail}`;
      return { check, ...context.secrets.of(task).maskAll({ detail, failing_tests: failed.failing_tests }) };
    },
  };
}

/** Whether a branch that began there would bring back what the base has dropped since, as by taking a landing back. */
function bringsMore(git: Git, onto: string, fork: string): boolean {
  if (git.isAncestor(fork, onto)) return false;
  const { tree, conflicts } = mergeTrees(git, onto, fork);
  return git.pathsBetween(onto, tree).some((path) => !conflicts.includes(path));
}

function messageFor(git: Git, { id, task, tip, fork }: Candidate, base: string, squash: boolean): string {
  const { title, branch } = task.assignment;
  const subjects = git.lines(
    'log',
    '--no-show-signature',
    '--no-merges',
    '--reverse',
    '--format=- %s',
    `${fork}..${tip}`,
    '--',
  );
  const summary = shorten(oneLine(title ?? subjects[0]?.slice(2) ?? ''), 100) || `${branch} into ${base}`;
  const subject = squash ? `${summary} (task ${id})` : `Merge task ${id}: ${summary}`;
  return `${paragraphs(subject, squash && subjects.map(oneLine).join('\n'), `Task: ${id}\nBranch: ${branch}`)}\n`;
}
