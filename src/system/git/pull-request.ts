import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod/mini';
import { errnoOf, messageOf } from '../../domain/errors.js';
import type { BranchFinding, PullRequestFinding } from '../../domain/gate/findings.js';
import { inheritedEnv } from './environment.js';
import type { Git } from './git.js';

const GH_MS = 20_000;
const SSH_MS = 3000;
const PULL_REQUEST = /https:\/\/([\w.-]+)\/([\w.-]+\/[\w.-]+)\/pull\/\d+/g;
/** An https, ssh or scp-like address. */
const REMOTE = /\s(?:([\w+]+):\/\/)?(?:[^@/\s]*@)?(\w[\w.-]*)(?::\d+(?=\/))?[:/]+(\S+?)(?:\.git)?\/?(?:\s|$)/;
const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const RUNNING = ['', 'PENDING', 'EXPECTED', 'STALE'];
const UNATTENDED = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '0',
};

const maybeText = z.nullish(z.string());
/** A check is a CheckRun, with a conclusion once it is over, or a StatusContext, with a state. */
const checkSchema = z.object({
  name: maybeText,
  workflowName: maybeText,
  context: maybeText,
  conclusion: maybeText,
  state: maybeText,
  startedAt: maybeText,
});
const answerSchema = z.object({
  state: z.string(),
  headRefName: z.string(),
  headRefOid: z.string(),
  statusCheckRollup: z.nullish(z.array(checkSchema)),
});

type Check = z.infer<typeof checkSchema>;
type Answer = z.infer<typeof answerSchema>;

/**
 * Asks `gh` about the first pull request in the worker's text that belongs to one of the repository's remotes. Any
 * other address is never sent anywhere. Undefined if the text names none.
 */
export async function findPullRequest(
  git: Git,
  branch: BranchFinding,
  text: string,
  mayAsk: boolean,
): Promise<PullRequestFinding | undefined> {
  const addresses = [...text.matchAll(PULL_REQUEST)];
  if (!addresses[0]) return undefined;
  const projects = projectsOf(git);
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

export function namesPullRequest(text: string): boolean {
  return text.search(PULL_REQUEST) >= 0;
}

async function askGh(cwd: string, url: string): Promise<Answer> {
  const args = ['pr', 'view', url, '--json', Object.keys(answerSchema.shape).join()];
  const env = { ...inheritedEnv(), ...UNATTENDED };
  const { stdout } = await promisify(execFile)('gh', args, { cwd, env, timeout: GH_MS });
  return answerSchema.parse(JSON.parse(stdout));
}

function findingFrom(answer: Answer, url: string, { name, work }: BranchFinding): PullRequestFinding {
  const { headRefName, headRefOid } = answer;
  if (headRefName !== name) return { url, unconfirmed: `its head is ${headRefName}, not ${name}` };
  const state = answer.state.toLowerCase();
  if (headRefOid && headRefOid !== work?.tip) return { url, state, otherCommit: headRefOid };
  const checks: Record<'passed' | 'running' | 'failed', string[]> = { passed: [], running: [], failed: [] };
  for (const check of latestRuns(answer.statusCheckRollup ?? []))
    checks[outcomeOf(check)].push(check.name || check.context || 'a check');
  return { url, state, ...checks };
}

/** The forge also lists the runs that a later one has replaced. */
function latestRuns(checks: readonly Check[]): Check[] {
  // A run that is still queued is the newest, though `gh` dates its start to the year 1.
  const startOf = (check: Check): number =>
    Math.max(Date.parse(check.startedAt ?? '') || 0, 0) ||
    (outcomeOf(check) === 'running' ? Number.MAX_SAFE_INTEGER : 0);
  const latest = new Map<string, Check>();
  for (const check of checks.toSorted((one, other) => startOf(one) - startOf(other)))
    latest.set(JSON.stringify([check.workflowName, check.name, check.context]), check);
  return [...latest.values()];
}

function outcomeOf({ conclusion, state }: Check): 'passed' | 'running' | 'failed' {
  const result = conclusion || state || '';
  if (PASSED.includes(result)) return 'passed';
  return RUNNING.includes(result) ? 'running' : 'failed';
}

/** Each remote as `host/owner/name`, both as it is written and as `insteadOf` rewrites it. */
function projectsOf(git: Git): string[] {
  const lists = [git.find('config', '--get-regexp', '^remote\\..*\\.(push)?url$'), git.find('remote', '-v')];
  const projects = lists
    .join('\n')
    .split('\n')
    .flatMap((line) => {
      const [, scheme = 'ssh', host, project] = REMOTE.exec(line) ?? [];
      if (!host) return [];
      return (scheme.includes('ssh') ? forgesBehind(host) : [host]).map((forge) => `${forge}/${project}`);
    });
  return projects.map((project) => project.toLowerCase());
}

/** The forges that an ssh host may stand for: it can be an alias, or `ssh.github.com`, which serves port 443. */
function forgesBehind(host: string): string[] {
  // With -G, ssh only prints its settings.
  const { stdout } = spawnSync('ssh', ['-G', host], {
    env: inheritedEnv(),
    encoding: 'utf8',
    timeout: SSH_MS,
  });
  const real = /^hostname (\S+)/m.exec(stdout ?? '')?.[1] ?? host;
  // Still no domain name, so it is an alias from a file that only git's own ssh command reads.
  const isAlias = !/\.[a-z\d]+$/i.test(real);
  return [host, isAlias ? 'github.com' : real.replace(/^ssh\./, '')];
}
