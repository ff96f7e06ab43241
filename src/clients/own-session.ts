/** Where each client tells its commands their session. It is apart from the adapters, which `record` does not load. */
const SESSION_VARIABLES = {
  claude: 'CLAUDE_CODE_SESSION_ID',
  codex: 'CODEX_THREAD_ID',
  gemini: 'GEMINI_SESSION_ID',
  qwen: 'QWEN_CODE_SESSION_ID',
  copilot: 'COPILOT_AGENT_SESSION_ID',
};

/**
 * The session in which this process runs, named as its hooks name it. Undefined in a worker, which hears no news, and
 * where one client was started from another.
 */
export function ownSession(env = process.env): string | undefined {
  const sessions = Object.entries(SESSION_VARIABLES).flatMap(([client, name]) =>
    /^[\w.:-]{1,200}$/.test(env[name] ?? '') ? `${client}/${env[name]}` : [],
  );
  return sessions.length === 1 && !env.WATCHER_TASK_ID ? sessions[0] : undefined;
}
