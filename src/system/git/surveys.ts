import type { BranchState } from '../../domain/tasks/work.js';
import { despiteFailure } from '../debug.js';
import { measureSpans, ownSpans } from './forks.js';
import type { Git } from './git.js';
import { unmergedStandingsIn } from './merged.js';
import { type BranchQuestion, type Glance, newestCopy, surveyBranch } from './survey.js';

const GROWTH = 4;
const MOST_AT_ONCE = 256;

/**
 * Surveys branches, and asks git about those that come next in the same calls. The batches start at one and grow, so
 * that one task costs no more for the others, and a git that is slow has answered for some when time runs out.
 */
export class Surveys {
  readonly #git: Git;
  readonly #unanswered: () => BranchQuestion[];
  readonly #glances = new Map<string, Glance | undefined>();
  #size = 1;

  constructor(git: Git, unanswered: () => BranchQuestion[]) {
    this.#git = git;
    this.#unanswered = unanswered;
  }

  of(question: BranchQuestion): BranchState {
    if (!this.#glances.has(keyOf(question))) this.#glanceFrom(question);
    return surveyBranch(this.#git, question, this.#glances.get(keyOf(question)));
  }

  #glanceFrom(first: BranchQuestion): void {
    const next = (this.#size > 1 ? this.#unanswered() : []).filter(
      (other) =>
        basesOf(other) === basesOf(first) &&
        keyOf(other) !== keyOf(first) &&
        !this.#glances.has(keyOf(other)),
    );
    const batch = [first, ...next].slice(0, this.#size);
    this.#size = Math.min(this.#size * GROWTH, MOST_AT_ONCE);
    // One damaged branch, or a git before 2.39, fails them all. Each is then asked about by itself.
    const glances = despiteFailure('asking git about many branches', () => glanceAt(this.#git, batch));
    for (const [index, question] of batch.entries()) this.#glances.set(keyOf(question), glances?.[index]);
  }
}

function keyOf(question: BranchQuestion): string {
  return JSON.stringify(question);
}

function basesOf({ bases }: BranchQuestion): string {
  return bases.map(({ commit }) => commit).join();
}

/** For questions that have the same bases. Undefined for a branch whose history is not plain. */
function glanceAt(git: Git, questions: readonly BranchQuestion[]): (Glance | undefined)[] {
  const bases = [...new Set(questions[0]?.bases.map(({ commit }) => commit))];
  const heads = questions.flatMap((question) => {
    const tip = newestCopy(git, question.copies);
    return tip ? { question, tip, basesAtStart: question.basesAtStart } : [];
  });
  const spans = ownSpans(git, heads, bases);
  const plain = heads.filter((_, index) => spans[index]).map(({ question }) => question);
  const measured = measureSpans(
    git,
    spans.flatMap((span) => span ?? []),
  );
  const byBase = new Map(bases.map((commit) => [commit, unmergedStandingsIn(git, commit, measured)]));
  return questions.map((question) => {
    const own = measured[plain.indexOf(question)];
    const standings = question.bases.map(({ commit }) => own && byBase.get(commit)?.get(own));
    return own && { work: { base: question.base, ...own.work }, standings };
  });
}
