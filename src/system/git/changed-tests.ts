import { join } from 'node:path';
import type { CheckCommand } from '../../domain/ledger/events.js';
import {
  checkScriptsIn,
  disarmsTests,
  isRunnerSetting,
  isTestFile,
  mayStartTests,
  putBackOf,
  scriptsIn,
} from '../../domain/testing/test-files.js';
import { type Change, changesBetween, pathMatcher } from './contents.js';
import type { Git } from './git.js';
import { trialCommit } from './trial-commits.js';

/** What counts as a test besides the usual names. */
export interface TestRules {
  /** Those of `gate.tests`. */
  readonly patterns: readonly string[];
  readonly commands: readonly CheckCommand[];
}

/** A changed file that is, or holds, tests or the runner's settings. */
export interface ChangedTest extends Change {
  /** A wholly new test, which cannot weaken an old one. */
  readonly isNew: boolean;
  /** If only a part of it is tests: the file with that part as it was. */
  readonly putBack?: string;
}

export function changedTests(git: Git, from: string, to: string, rules: TestRules): ChangedTest[] {
  const isScript = checkScripts(git, from, rules.commands);
  const isNamed = pathMatcher(rules.patterns);
  const textOf = (blob: string): string => git.text('cat-file', 'blob', blob);
  return changesBetween(git, from, to).flatMap((change): ChangedTest | [] => {
    const { path, before, after } = change;
    // The owner's patterns may stand for settings too, of which a new one counts.
    const mayBeSetting = isNamed(path) && !rules.commands.some(({ command }) => command.includes(path));
    if (isRunnerSetting(path) || mayBeSetting) return { ...change, isNew: false };
    if (isTestFile(path) || isNamed(path) || isScript(path)) return { ...change, isNew: !before };
    const withEarlierPart = putBackOf(path);
    if (!withEarlierPart || !after?.mode.startsWith('100')) return [];
    const now = textOf(after.blob);
    const putBack = withEarlierPart(before?.mode.startsWith('100') ? textOf(before.blob) : '', now);
    return putBack === now ? [] : { ...change, isNew: false, putBack };
  });
}

/** Whether one of them is a script or a setting that would keep the check from failing, for this work and all later. */
export function disarmsCheck(git: Git, tests: readonly ChangedTest[]): boolean {
  const textOf = (blob: string): string => git.text('cat-file', 'blob', blob);
  return tests.some(({ path, before, after }) => {
    if (!mayStartTests(path) || !before?.mode.startsWith('100') || !after?.mode.startsWith('100'))
      return false;
    return disarmsTests(path, textOf(before.blob), textOf(after.blob));
  });
}

function checkScripts(git: Git, base: string, commands: readonly CheckCommand[]): (path: string) => boolean {
  const paths = commands.flatMap(({ command, folder }) => {
    const manifest = git.run(['cat-file', 'blob', `${base}:${join(folder, 'package.json')}`], [128]).stdout;
    return checkScriptsIn([command, ...Object.values(scriptsIn(manifest))]).map((path) => join(folder, path));
  });
  return (path) => paths.includes(path);
}

/** A commit like this one, with those files as they were before. */
export function withTestsPutBack(git: Git, commit: string, tests: readonly ChangedTest[]): string {
  const entries = tests.map(({ path, before, after, putBack }) => {
    if (putBack !== undefined)
      return `${after?.mode} ${git.run(['hash-object', '-w', '--stdin'], [], putBack).stdout.trim()}\t${path}\0`;
    return before ? `${before.mode} ${before.blob}\t${path}\0` : `0 ${after?.blob}\t${path}\0`;
  });
  const tree = git.withIndex((scratch) => {
    scratch.run(['read-tree', commit]);
    scratch.run(['update-index', '--replace', '-z', '--index-info'], [], entries.join(''));
    return scratch.text('write-tree').trim();
  });
  return trialCommit(git, tree, [commit]);
}
