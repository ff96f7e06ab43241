import type { Chain, Link } from '../../domain/landing/chain.js';
import { findChain } from '../../domain/landing/chain.js';
import type { Refusal } from '../../domain/landing/decide-landing.js';
import { decideAccepted, decideLeft } from '../../domain/landing/decide-landing.js';
import type { Draft, TaskEvent } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import { requireTask } from '../../domain/state/state.js';
import { evolveBy } from '../../domain/tasks/evolve.js';
import type { Task } from '../../domain/tasks/task.js';
import { frozenInstallsIn } from '../../system/folder/lock-files.js';
import { fastForward, holderOf } from '../../system/git/fast-forward.js';
import { Git } from '../../system/git/git.js';
import { Refs } from '../../system/git/refs.js';
import { refusalFor } from '../../views/land-report.js';
import { oneLine, shellWord, shorten } from '../../views/text.js';
import { lagOf } from '../branch/base-notes.js';
import { statusOf } from '../tasks/statuses.js';
import type { Batch, Choice } from './candidates.js';
import { choose } from './candidates.js';
import { readNotes, recordLanding, removeNote, tryToRecordLandings, writeNote } from './notes.js';
import type { Candidate, Errand } from './trials.js';
import { trialsFor } from './trials.js';

/** How often the merges are made again, for a base or a task that changed while they were checked. */
const MOST_ROUNDS = 3;

/** What one round has found, and would have recorded. */
interface Round {
  readonly choices: readonly Choice[];
  readonly from: string;
  readonly chain: Chain<Candidate>;
}

/** Lands those of the tasks that belong in this base, and adds to the report what became of each. */
export async function landInBase(errand: Errand, batch: Batch, base: string): Promise<void> {
  const { repo } = batch;
  const { context, dry_run, say } = errand;
  const look = async (): Promise<Choice[]> =>
    (await choose(context, batch)).filter((choice) => choice.base === base);
  let choices = await look();
  for (let round = 1; ; round++) {
    const start = stateOfBase(repo, base);
    if ('why' in start) return leaveAll(errand, choices, start.why);
    const queue = choices.flatMap((choice) => ('candidate' in choice ? choice.candidate : []));
    const chain = await findChain(start.commit, queue, trialsFor(errand, repo, base, start.folder));
    if (dry_run) return conclude(errand, repo, base, { choices, from: start.commit, chain });

    // Checks take minutes, in which the base, its checkout, a branch or a task may have changed.
    await tryToRecordLandings(context);
    const latest = await look();
    const end = stateOfBase(repo, base);
    if ('why' in end) return leaveAll(errand, latest, end.why);
    if (end.commit === start.commit && chain.links.every(({ entry }) => latest.some(isStill(entry)))) {
      const complaint = await move(errand, { repo, base, ...end }, chain.links);
      if (complaint === undefined)
        return conclude(errand, repo, base, { choices, from: start.commit, chain });
      const hasMoved = new Git(repo).commitOf(`refs/heads/${base}`) !== start.commit;
      if (!hasMoved) return leaveAll(errand, latest, `git would not move ${base}: ${complaint}`);
    }
    if (round === MOST_ROUNDS)
      return leaveAll(errand, latest, `${base} or its tasks kept changing while the merges were checked`);
    say(`${base}: it or a task has changed meanwhile, so the merges are made again`);
    choices = latest;
  }
}

/** Where it stands and which folder has it, or why nothing can land in it now. */
function stateOfBase(repo: string, base: string): { commit: string; folder?: string } | { why: string } {
  const git = new Git(repo);
  const refs = new Refs(git);
  const [local] = refs.copiesOf(base);
  if (local?.name !== base) return { why: `${base} is not a local branch, and nothing is pushed from here` };
  const { folder, why } = holderOf(git, base);
  const lag = lagOf(git, base);
  const obstacle = why ?? (lag && `${lag.words}; bring it up to date`);
  return obstacle ? { why: obstacle } : { commit: local.commit, folder };
}

function isStill({ task, tip, checks }: Candidate): (choice: Choice) => boolean {
  const before = JSON.stringify([task.id, task.attempt.number, tip, checks]);
  return (now) =>
    'candidate' in now &&
    before ===
      JSON.stringify([now.task.id, now.task.attempt.number, now.candidate.tip, now.candidate.checks]);
}

/** Gives git's complaint, if the base has not taken the last commit. */
async function move(
  { context, signal, report }: Errand,
  { repo, base, commit: from, folder }: { repo: string; base: string; commit: string; folder?: string },
  links: readonly Link<Candidate>[],
): Promise<string | undefined> {
  const to = links.at(-1)?.commit;
  if (to === undefined) return undefined;
  signal?.throwIfAborted();
  await context.ledger.update((state) =>
    links.flatMap(({ entry }) => decideAccepted(requireTask(state, entry.id), context.env)),
  );
  const arrivals = links.map(({ entry: { task, work }, commit }) => ({
    task_id: task.id,
    attempt: task.attempt.number,
    commit,
    work,
  }));
  const note = { repo, base, commit: to, arrivals };
  writeNote(context, note);
  const errors = await fastForward(new Git(repo), { branch: base, from, to }, folder);
  const complaint = shorten(oneLine(errors), LIMITS.nameChars);
  if (!(await recordLanding(context, note))) {
    removeNote(context, note);
    return complaint;
  }
  // The base has moved on, so the commits of landings that were cut short can no longer arrive.
  for (const old of readNotes(context)) if (old.repo === repo && old.base === base) removeNote(context, old);
  if (complaint) report.warnings.push(`as ${base} moved, git or a hook said: ${complaint}`);
  if (folder) report.warnings.push(...staleInstalls(folder, from, to));
  return undefined;
}

/** The check passed on a fresh install, and would fail on the owner's. */
function staleInstalls(checkout: string, from: string, to: string): string[] {
  const changed = new Git(checkout).pathsBetween(from, to);
  return frozenInstallsIn(checkout)
    .filter(({ lockFile }) => changed.includes(lockFile))
    .map(({ lockFile, command }) => `${lockFile} has changed, so run \`${command}\` in ${checkout}`);
}

async function conclude(
  errand: Errand,
  repo: string,
  base: string,
  { choices, from, chain }: Round,
): Promise<void> {
  const { report } = errand;
  const to = chain.links.at(-1)?.commit;
  report.landed.push(...chain.links.map(({ entry, commit }) => ({ task_id: entry.id, commit })));
  if (to && !errand.dry_run)
    report.bases.push({ repo, base, from, to, undo_command: undoCommand(repo, base, from, to) });
  await leave(errand, choices, ({ id }) => {
    const obstacle = chain.left.get(id);
    return obstacle && refusalFor(obstacle, base);
  });
}

/** `update-ref` refuses once the base has moved on, and `reset --keep` if it would overwrite uncommitted work. */
function undoCommand(repo: string, base: string, from: string, to: string): string {
  const { folder } = holderOf(new Git(repo), base);
  return folder === undefined
    ? `git -C ${shellWord(repo)} update-ref ${shellWord(`refs/heads/${base}`)} ${from} ${to}`
    : `git -C ${shellWord(folder)} reset --keep ${from.slice(0, 12)}`;
}

function leaveAll(errand: Errand, choices: readonly Choice[], message: string): Promise<void> {
  return leave(errand, choices, () => ({ reason: 'base_busy', message }));
}

/** Reports the tasks that have not landed, and records why for those that are accepted. */
async function leave(
  { context, dry_run, report }: Errand,
  choices: readonly Choice[],
  refusalOf: (candidate: Candidate) => Refusal | undefined,
): Promise<void> {
  const { env, ledger } = context;
  for (const choice of choices) {
    const { task, base } = choice;
    if ('passedOver' in choice) {
      report.passed_over.push({ task_id: task.id, message: choice.passedOver });
      continue;
    }
    const refusal = 'refusal' in choice ? choice.refusal : refusalOf(choice.candidate);
    if (!refusal) continue;
    const decide = (now: Task): Draft<TaskEvent>[] => {
      const isAsSeen = now.attempt.number === task.attempt.number && now.review?.at === task.review?.at;
      return isAsSeen && refusal.reason !== 'not_accepted'
        ? [...decideAccepted(now, env), ...decideLeft(now, base, refusal, env.now())]
        : [];
    };
    const after = dry_run
      ? evolveBy(task, decide(task))
      : requireTask((await ledger.update((state) => decide(requireTask(state, task.id)))).state, task.id);
    const { reason, message } = refusal;
    const parent = await ledger.view((state) => state.task(refusal.parent ?? ''));
    const first = parent && statusOf(context, parent);
    const { next_command } = first && first.next_action !== 'land' ? first : statusOf(context, after);
    report.left.push({ task_id: task.id, reason, message, next_command });
  }
}
