import { findChromium, findGitWithReftable, findPgBouncer, findProgram } from '../../scripts/programs.mjs';

/** The tests that need one of these programs skip themselves without it. `.ci/run` lets none be skipped. */
export default function noticeMissingPrograms() {
  const leftOut = [
    !findChromium() && 'the tests of the page in a browser: Chromium is not on PATH, and CHROMIUM is not set',
    !findProgram('promtool') && "Prometheus' own check of /metrics: promtool is not on PATH",
    !findProgram('gh') && 'the tests of pull requests: gh is not on PATH',
    !findPgBouncer() && 'the tests behind a pooler: pgbouncer is not on PATH',
    ...['zsh', 'fish'].map(
      (shell) => !findProgram(shell) && `the test of completion in ${shell}: it is not on PATH`,
    ),
    ...['pytest', 'cargo'].map(
      (runner) => !findProgram(runner) && `the test of verdicts with ${runner}: it is not on PATH`,
    ),
    !findGitWithReftable() && 'the test of reftable: git is older than 2.45, and NEW_GIT names no other',
  ].filter(Boolean);
  if (process.env.REQUIRE_PROGRAMS && leftOut.length > 0) throw new Error(`Cannot run ${leftOut.join('; ')}`);
  return () => {
    for (const what of leftOut) console.warn(`Left out ${what}.`);
  };
}
