import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod/mini';
import { errnoOf, messageOf } from '../../domain/errors.js';
import type { PullRequestFinding } from '../../domain/gate/findings.js';
import type { Git } from './git.js';

const GH_MS = 20_000;
const PULL_REQUEST = /https:\/\/([\w.-]+)\/([\w.-]+\/[\w.-]+)\/pull\/\d+/g;
const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const RUNNING = ['', 'PENDING', 'EXPECTED'];

const maybeText = z.nullish(z.string());
/** A check is a CheckRun, with a conclusion once it is over, or a StatusContext, with a state. */
const answerSchema = z.object({
  state: z.string(),
  headRefName: z.string(),
  statusCheckRollup: z.nullish(
    z.array(z.object({ name: maybeText, context: maybeText, conclusion: maybeText, state: maybeText })),
  ),
});

/**
 * Asks `gh` about the first pull request in the worker's text that belongs to one of the repository's remotes. Any
 * other address is never sent anywhere. Undefined if the text names none.
 */
export async function findPullRequest(
  git: Git,
  branch: string,
  text: string,
  mayAsk: boolean,
): Promise<PullRequestFinding | undefined> {
  const named = [...text.matchAll(PULL_REQUEST)];
  if (!named[0]) return undefined;
  const remotes = (git.find('config', '--get-regexp', '^remote\\..*\\.(push)?url$') ?? '')
    .split('\n')
    .map(projectOf);
  const url = named.find(([, host, project]) => remotes.includes(`${host}/${project}`.toLowerCase()))?.[0];
  if (url === undefined)
    return { url: named[0][0], unconfirmed: "it belongs to none of the repository's remotes" };
  if (!mayAsk) return { url, unconfirmed: 'gh is not asked from here' };

  try {
    const args = ['pr', 'view', url, '--json', Object.keys(answerSchema.shape).join()];
    const env = {
      ...process.env,
      GH_PROMPT_DISABLED: '1',
      GH_NO_UPDATE_NOTIFIER: '1',
      NO_COLOR: '1',
      CLICOLOR_FORCE: '0',
    };
    const { stdout } = await promisify(execFile)('gh', args, { cwd: git.folder, env, timeout: GH_MS });
    const { state, headRefName, statusCheckRollup } = answerSchema.parse(JSON.parse(stdout));
    if (headRefName !== branch) return { url, unconfirmed: `its head is ${headRefName}, not ${branch}` };
    const checks = (statusCheckRollup ?? []).map((check) => ({
      name: check.name || check.context || 'a check',
      result: check.conclusion || check.state || '',
    }));
    const named = (isWanted: (result: string) => boolean): string[] =>
      checks.flatMap(({ name, result }) => (isWanted(result) ? name : []));
    return {
      url,
      state: state.toLowerCase(),
      passed: named((result) => PASSED.includes(result)),
      running: named((result) => RUNNING.includes(result)),
      failed: named((result) => ![...PASSED, ...RUNNING].includes(result)),
    };
  } catch (error) {
    const said = String(Object(error).stderr || messageOf(error))
      .trim()
      .split('\n')[0];
    return {
      url,
      unconfirmed: errnoOf(error) === 'ENOENT' ? 'gh is not installed' : `gh could not tell: ${said}`,
    };
  }
}

/** `host/owner/name`, from a line of `git config` with an https, ssh or scp-like address. */
function projectOf(line: string): string | undefined {
  const [, host, project] =
    / (?:\w+:\/\/)?(?:[^@/]*@)?([\w.-]+)(?::\d+(?=\/))?[:/]+(.+?)(?:\.git)?\/?$/.exec(line) ?? [];
  return host && `${host}/${project}`.toLowerCase();
}
