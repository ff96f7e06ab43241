import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod/mini';
import { errnoOf, messageOf } from '../../domain/errors.js';
import type { PullRequestFinding } from '../../domain/gate/findings.js';
import { inheritedEnv } from './environment.js';
import type { Git } from './git.js';

const GH_MS = 20_000;
const PULL_REQUEST = /https:\/\/([\w.-]+)\/([\w.-]+\/[\w.-]+)\/pull\/\d+/g;
const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const RUNNING = ['', 'PENDING', 'EXPECTED'];
const UNATTENDED = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '0',
};

const maybeText = z.nullish(z.string());
/** A check is a CheckRun, with a conclusion once it is over, or a StatusContext, with a state. */
const answerSchema = z.object({
  state: z.string(),
  headRefName: z.string(),
  statusCheckRollup: z.nullish(
    z.array(z.object({ name: maybeText, context: maybeText, conclusion: maybeText, state: maybeText })),
  ),
});

type Answer = z.infer<typeof answerSchema>;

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
  const addresses = [...text.matchAll(PULL_REQUEST)];
  if (!addresses[0]) return undefined;
  const remotes = git.find('config', '--get-regexp', '^remote\\..*\\.(push)?url$') ?? '';
  const projects = remotes.split('\n').map(projectOf);
  const url = addresses.find(([, host, project]) =>
    projects.includes(`${host}/${project}`.toLowerCase()),
  )?.[0];
  if (url === undefined)
    return { url: addresses[0][0], unconfirmed: "it belongs to none of the repository's remotes" };
  if (!mayAsk) return { url, unconfirmed: 'gh is not asked from here' };

  try {
    return findingFrom(await askGh(git.folder, url), url, branch);
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return { url, unconfirmed: 'gh is not installed' };
    const complaint = String(Object(error).stderr || messageOf(error)).trim();
    return { url, unconfirmed: `gh could not tell: ${complaint.split('\n')[0]}` };
  }
}

async function askGh(cwd: string, url: string): Promise<Answer> {
  const args = ['pr', 'view', url, '--json', Object.keys(answerSchema.shape).join()];
  const env = { ...inheritedEnv(), ...UNATTENDED };
  const { stdout } = await promisify(execFile)('gh', args, { cwd, env, timeout: GH_MS });
  return answerSchema.parse(JSON.parse(stdout));
}

function findingFrom(
  { state, headRefName, statusCheckRollup }: Answer,
  url: string,
  branch: string,
): PullRequestFinding {
  if (headRefName !== branch) return { url, unconfirmed: `its head is ${headRefName}, not ${branch}` };
  const checks: Record<'passed' | 'running' | 'failed', string[]> = { passed: [], running: [], failed: [] };
  for (const check of statusCheckRollup ?? [])
    checks[outcomeOf(check.conclusion || check.state || '')].push(check.name || check.context || 'a check');
  return { url, state: state.toLowerCase(), ...checks };
}

function outcomeOf(result: string): 'passed' | 'running' | 'failed' {
  if (PASSED.includes(result)) return 'passed';
  return RUNNING.includes(result) ? 'running' : 'failed';
}

/** `host/owner/name`, from a line of `git config` with an https, ssh or scp-like address. */
function projectOf(line: string): string | undefined {
  const [, host, project] =
    / (?:\w+:\/\/)?(?:[^@/]*@)?([\w.-]+)(?::\d+(?=\/))?[:/]+(.+?)(?:\.git)?\/?$/.exec(line) ?? [];
  return host && `${host}/${project}`.toLowerCase();
}
