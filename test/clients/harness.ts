import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { background, LAUNCHER, sandbox, temporaryFolder } from '../support/sandbox.js';
import { type Model, modelApi } from './model-api.js';

const KEY = 'not-a-real-key';

/** For each client: its headless arguments, and what points it at the stand-in and trusts the project. */
const SETUPS = {
  claude: (url: string, project: string) => ({
    headless: ['-p', 'GO', '--output-format', 'json'],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    files: {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      }),
    },
  }),
  codex: (url: string, project: string) => ({
    // Only a test may skip the approval of hooks.
    headless: ['exec', '--json', '--skip-git-repo-check', '--dangerously-bypass-hook-trust', 'GO'],
    env: { STAND_IN_KEY: KEY },
    files: {
      '.codex/config.toml': `
        model = "stand-in"
        model_provider = "stand-in"
        check_for_update_on_startup = false
        model_providers.stand-in = { name = "stand-in", base_url = "${url}/v1", env_key = "STAND_IN_KEY", request_max_retries = 0, stream_max_retries = 0 }
        projects."${project}".trust_level = "trusted"`,
    },
  }),
  gemini: (url: string, project: string) => ({
    headless: ['-p', 'GO', '-o', 'json'],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-flash' },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
      '.gemini/trustedFolders.json': JSON.stringify({ [project]: 'TRUST_FOLDER' }),
    },
  }),
  copilot: (url: string, project: string) => ({
    headless: ['-p', 'GO', '--output-format', 'json'],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: 'stand-in',
      // Or it unpacks itself into each new home.
      XDG_CACHE_HOME: join(process.env.TEST_CLIENTS_DIR, 'cache'),
    },
    files: { '.copilot/config.json': JSON.stringify({ trustedFolders: [project] }) },
  }),
  qwen: (url: string) => ({
    headless: ['-p', 'GO', '-o', 'json'],
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'stand-in' },
    files: {
      '.qwen/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'openai' } },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        memory: { enableManagedAutoMemory: false },
      }),
    },
  }),
  opencode: (url: string) => ({
    headless: ['run', '--format', 'json', '--title', 'test', 'GO'],
    // It installs a package into each folder of plugins, which should fail at once.
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    },
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'stand-in/stand-in',
        autoupdate: false,
        provider: {
          'stand-in': {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { 'stand-in': {} },
          },
        },
      }),
    },
  }),
  pi: (url: string) => ({
    headless: ['--provider', 'stand-in', '--model', 'stand-in', '--mode', 'json', '-p', 'GO'],
    env: { PI_OFFLINE: '1' },
    files: {
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          'stand-in': {
            baseUrl: `${url}/v1`,
            api: 'openai-completions',
            apiKey: KEY,
            models: [{ id: 'stand-in' }],
          },
        },
      }),
    },
  }),
};

/** The approval that `hook install` tells of, given as a user gives it. */
export async function approveCodexHooks(session) {
  await expect.poll(session.screen).toContain('2. Trust all and continue');
  await sleep(1000);
  session.press('Down');
  session.press('Enter');
  await expect.poll(session.screen).toContain('Ask Codex');
}

/** A new project with the hooks installed, and a real client with a new home and nothing else in its environment. */
export async function project(
  client: keyof typeof SETUPS,
  model: Model = () => undefined,
  scope = 'project',
) {
  const box = sandbox();
  const { url, heard, requests } = await modelApi(model);
  const setup = SETUPS[client](url, box.root);
  const home = box.env.HOME;
  for (const [name, content] of Object.entries(setup.files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  expect(box.run(['hook', 'install', '--client', client, '--scope', scope]).code).toBe(0);

  const commands = temporaryFolder();
  const PATH = [
    commands,
    join(process.env.TEST_CLIENTS_DIR, 'node_modules/.bin'),
    client === 'qwen' ? join(process.env.TEST_CLIENTS_DIR, 'node/bin') : dirname(process.execPath),
    '/usr/bin',
    '/bin',
  ].join(':');
  const env = {
    HOME: home,
    TMPDIR: temporaryFolder(),
    PATH,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ...setup.env,
  };
  const options = { cwd: box.root, env };
  const finish = async (command: string, args: string[], cwd = box.root) => {
    const { child, output, closed } = background(command, args, { cwd, env });
    child.stdin.end();
    return { code: await closed, ...output };
  };

  return {
    ...box,
    heard,
    requests,
    tasks: () => box.json(['status', '--all']).tasks,
    headless: (...more: string[]) => finish(client, [...setup.headless, ...more]),
    begin: (command: string, args: string[]) => {
      const started = background(command, args, options);
      started.child.stdin.end();
      return started;
    },
    headlessLine: [client, ...setup.headless].join(' '),
    putOnPath: () => symlinkSync(LAUNCHER, join(commands, 'watcher')),
    shell: (line: string, cwd?: string) => finish('sh', ['-c', line], cwd),
    /** As run from the client's own shell. */
    doctor: async (cwd?: string) =>
      JSON.parse((await finish(process.execPath, [LAUNCHER, 'doctor', '--json'], cwd)).stdout),
    underRun: (id: string, flags: string[] = [], more: string[] = []) =>
      finish(process.execPath, [LAUNCHER, 'run', id, ...flags, '--', client, ...setup.headless, ...more]),
    watch: (command: string, more: object) =>
      background(process.execPath, [LAUNCHER, 'watch', '--exec', command], {
        ...options,
        env: { ...env, ...more },
      }),
    /** The client's own interface, in a terminal of its own. */
    interactive(before: string[] = [], args: string[] = []) {
      const socket = join(home, 'tmux');
      const tmux = (...words: string[]) =>
        execFileSync('tmux', ['-S', socket, '-f', '/dev/null', ...words], { ...options, encoding: 'utf8' });
      tmux('new-session', '-d', '-x', '150', '-y', '50', 'env', ...before, client, ...args);
      onTestFinished(async () => {
        // Its server ends with the client, if that has exited.
        spawnSync('tmux', ['-S', socket, 'kill-server']);
        await sleep(2000); // It saves its session on the way out, into folders that are about to be removed.
      });
      return {
        screen: () => tmux('capture-pane', '-p'),
        press: (key: string) => tmux('send-keys', key),
        async say(words: string) {
          tmux('send-keys', '-l', words);
          await sleep(1000); // Or Enter is taken for a part of a paste.
          tmux('send-keys', 'Enter');
        },
      };
    },
  };
}
