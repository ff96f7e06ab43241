import type { Command } from 'commander';

type LoadCommand = () => Promise<(program: Command) => void>;

/** By their headings in the help. */
const JOBS: Record<string, Record<string, LoadCommand>> = {
  'Every day': {
    status: async () => (await import('./commands/status.js')).addStatus,
    run: async () => (await import('./commands/run.js')).addRun,
    wait: async () => (await import('./commands/wait.js')).addWait,
    tail: async () => (await import('./commands/tail.js')).addTail,
    diff: async () => (await import('./commands/diff.js')).addDiff,
    verify: async () => (await import('./commands/verify.js')).addVerify,
    adjudicate: async () => (await import('./commands/adjudicate.js')).addAdjudicate,
    close: async () => (await import('./commands/close.js')).addClose,
    land: async () => (await import('./commands/land.js')).addLand,
  },
  'Steer a worker': {
    answer: async () => (await import('./commands/answer.js')).addAnswer,
    retry: async () => (await import('./commands/retry.js')).addRetry,
    resume: async () => (await import('./commands/resume.js')).addResume,
    cancel: async () => (await import('./commands/cancel.js')).addCancel,
  },
  'Track a worker that you start yourself': {
    record: async () => (await import('./commands/record.js')).addRecord,
    reopen: async () => (await import('./commands/reopen.js')).addReopen,
  },
  'For a worker': {
    step: async () => (await import('./commands/step.js')).addStep,
    ask: async () => (await import('./commands/ask.js')).addAsk,
  },
  'Stop retry storms': {
    admit: async () => (await import('./commands/admit.js')).addAdmit,
    breakers: async () => (await import('./commands/breakers.js')).addBreakers,
    replay: async () => (await import('./commands/replay.js')).addReplay,
  },
  'Stay informed': {
    briefing: async () => (await import('./commands/briefing.js')).addBriefing,
    watch: async () => (await import('./commands/watch.js')).addWatch,
    log: async () => (await import('./commands/log.js')).addLog,
    stats: async () => (await import('./commands/stats.js')).addStats,
    serve: async () => (await import('./commands/serve.js')).addServe,
  },
  'Set up and maintain': {
    init: async () => (await import('./commands/init.js')).addInit,
    hook: async () => (await import('./commands/hook.js')).addHook,
    mcp: async () => (await import('./commands/mcp.js')).addMcp,
    completion: async () => (await import('./commands/completion.js')).addCompletion,
    clean: async () => (await import('./commands/clean.js')).addClean,
    doctor: async () => (await import('./commands/doctor.js')).addDoctor,
    import: async () => (await import('./commands/import.js')).addImport,
  },
};

/** Only the command that the arguments name, if they plainly name one. Loading all adds a twentieth to its time. */
export async function addCommands(
  program: Command,
  [first = 'status', ...rest]: readonly string[],
): Promise<void> {
  if (first === '-C' || first === '--json') return addCommands(program, rest.slice(first === '-C' ? 1 : 0));
  // Completion reads the definitions of all the others.
  const named =
    first !== 'completion' && Object.values(JOBS).find((job) => Object.hasOwn(job, first))?.[first];
  if (named) return (await named())(program);
  for (const [heading, commands] of Object.entries(JOBS)) {
    program.commandsGroup(`${heading}:`);
    for (const load of Object.values(commands)) (await load())(program);
  }
  program.helpCommand('help [command]', "show a command's flags, with examples");
}
