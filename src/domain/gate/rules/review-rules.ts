import type { Case } from '../case.js';
import { listed } from './branch-rules.js';
import { checkFault, isUnchecked } from './check-rules.js';

const ofCheck = <Code extends Parameters<typeof checkFault>[0]>(code: Code, fix: string) =>
  ({
    code,
    verdict: 'needs_review',
    afterMerge: true,
    fix,
    find: ({ findings }: Case) => checkFault(code, findings),
  }) as const;

/** What is neither a pass nor a failure, and so is for the owner to decide. */
export const REVIEW_RULES = [
  ofCheck(
    'tests_changed',
    'Put those files back as the base has them, and mend the code. If they have to change, say why: the owner decides.',
  ),
  ofCheck(
    'fewer_tests',
    'See that all the tests of the base still run. If some have to go, say why: the owner decides.',
  ),
  ofCheck(
    'base_failing',
    'Once the base, or what its check needs, is mended: `watcher adjudicate --recheck`.',
  ),
  ofCheck('flaky_check', 'Find out why its result varies. `watcher adjudicate --recheck` runs it again.'),
  ofCheck(
    'passes_only_in_worktree',
    'Commit all that the work needs. What the check needs belongs in .worktreeinclude or worktree.setup; then `watcher adjudicate --recheck`.',
  ),
  {
    code: 'wrote_outside_worktree',
    verdict: 'needs_review',
    fix: 'Change files only in the worktree. The owner has to look at those in the main checkout.',
    find: ({ findings: { writtenOutside = [] } }: Case) =>
      writtenOutside.length > 0 && `it wrote to the main checkout: ${listed(writtenOutside)}`,
  },
  {
    code: 'no_check',
    verdict: 'needs_review',
    fix: 'Set gate.check, as `watcher init` does, and judge it again. Or read its diff, and decide.',
    find: ({ findings }: Case) =>
      isUnchecked(findings) && 'it has no check, so nothing shows that its commits work',
  },
] as const;
