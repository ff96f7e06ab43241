// docs/commands.md is the help of every command, so that a flag is described once.
import { execFileSync } from 'node:child_process';
import { EXIT_CODES, EXIT_INTERNAL } from '../src/cli/output.js';

const INTRODUCTION = `# Commands

<!-- Generated from the help by \`npm run schemas\`. -->

Each command takes \`-C DIR\`, and all but \`hook run\` take \`--json\`. Data goes to standard output and warnings to standard
error. Times are ISO 8601, local if they have no zone. Durations read \`90s\`, \`45m\`, \`1h30m\` or \`7d\`. Tables fit the
terminal or \`COLUMNS\`, and colour follows \`FORCE_COLOR\` and \`NO_COLOR\`.

A report in JSON has the keys that are listed with its command, and \`warnings\`. The library's types describe each field;
a task is a \`TaskStatus\`. Its \`next_command\` works in the folder where it was printed.`;

const MEANINGS: Record<number, string> = {
  0: 'done as asked',
  1: "the answer is no, as the command's help says",
  2: 'bad usage or input',
  3: 'refused by a rule',
  4: 'the ledger cannot be read or written, or git cannot be asked',
  70: 'a fault in `watcher` itself',
  124: '`--timeout` passed',
};

const WRITE = '`events`, `tasks`';
const RUN = `with \`--detach\`, ${WRITE}; otherwise the output is the worker's`;

const JSON_KEYS: Record<string, string> = {
  status:
    '`tasks`, `counts`, `unmerged`, `merge_unknown`, `topics`, `holds`, `overdue`, `silent_hosts`; with an id `history`; with `--since` also `earlier_attempts`, `refused`, `total`, `agents`',
  run: `${RUN}; with \`--from\`, as for \`resume\``,
  resume: `${WRITE}, \`queued\`, \`judged\`, \`skipped\`, \`at_once\`, \`budgets\``,
  retry: RUN,
  wait: '`ok`, `tasks` (those that ended), `waiting`, `verdicts`',
  tail: 'a `text` a line',
  diff: '`diff`, `branch`, `base`',
  verify:
    '`verdict`, `accepted`, `reasons`, `cautions`, `observed`, `claimed`, `rests_on`, `trial`, `branch`, `check_log_path`',
  adjudicate: "`ok`, `results`, `skipped`, `merged`; for one id also its result's fields",
  land: '`ok`, `landed` (`task_id`, `commit`), `left` (`task_id`, `reason`, `message`, `next_command`), `checks_run`, `passed_over`, `bases` (each with its `undo_command`), `dry_run`',
  close: WRITE,
  answer: WRITE,
  cancel: `${WRITE}, \`ended\``,
  record: WRITE,
  reopen: WRITE,
  ask: `${WRITE}, \`answer\``,
  admit: '`admitted`, `series`, `probe`, `retry_at`, `fallback_agent`, `blocks`, `budgets`',
  breakers: '`holds`, `budgets`',
  'breakers reset': '`holds`, `events`',
  replay: '`attempts`, `blocked`, `failures_saved`, `successes_blocked`, `rules`, `recorded`',
  briefing: '`text`, `counts`, `holds`, `shown`, `omitted`',
  watch: '`{"type":"ready"}`, then a task a line, with `"type":"changed"` or, for a verdict, `"judged"`',
  log: 'one [event](../ledger/README.md) a line',
  stats: '`total`, `agents`, `series`',
  serve: '`url`, `port`, once it listens',
  init: '`settings`, `included`, `config_path`, `next_command`',
  hook: '`changed`, `settings_path`, `hooks`, `approvals`',
  completion: '`shell`, `script`',
  clean: '`removed`, `saved`, `kept`, `expired`',
  doctor:
    '`ok`, `damage`, `repaired`, `lost`, `restored`, `set_aside`, `counts`, `clients`, and the paths in use',
  import: '`imported`, `skipped`',
};

const COMMON_FLAGS = /^ {2}(-C <dir>|--json|-h, --help) .*\n( {6,}.*\n)*/gm;

/** Of the program as it was last built. */
export function commandsPage(): Record<string, string> {
  const names = subcommandsIn(helpOf([]));
  const index = names.map((name) => `[${name}](#${name})`).join(', ');
  const parts = [INTRODUCTION, index, exitCodes(), ...names.flatMap((name) => sections([name]))];
  return { 'docs/commands.md': `${parts.join('\n\n')}\n` };
}

function exitCodes(): string {
  const codes = Object.entries({ ...EXIT_CODES, internal: EXIT_INTERNAL });
  const rows = Object.entries(MEANINGS).map(([exit, meaning]) => {
    const names = codes.flatMap(([name, each]) => (each === Number(exit) ? `\`${name}\`` : []));
    return `| ${exit} | ${meaning} | ${names.join(', ')} |`;
  });
  return [
    '## Exit codes\n',
    'With `--json` a failure prints `{"error":{"code":"...","message":"..."}}`. `run`, `retry` and `step` exit as their',
    'command does.\n',
    '| Exit | Meaning | `code` |',
    '| --- | --- | --- |',
    ...rows,
  ].join('\n');
}

function sections(words: string[]): string[] {
  const [name, help] = [words.join(' '), helpOf(words)];
  const text = help.replace(COMMON_FLAGS, '').replace('Options:\n\n', '').trim();
  const keys = JSON_KEYS[name] ? `\n\nJSON: ${JSON_KEYS[name]}.` : '';
  const children = subcommandsIn(help).flatMap((child) => sections([...words, child]));
  return [`## ${name}\n\n\`\`\`text\n${text}\n\`\`\`${keys}`, ...children];
}

function subcommandsIn(help: string): string[] {
  const lists = help.split('\n\n').filter((part) => !/^(Usage|Arguments|Options|Examples):/.test(part));
  return (lists.join('\n').match(/(?<=^ {2})[a-z]+/gm) ?? []).filter((name) => name !== 'help');
}

function helpOf(words: string[]): string {
  const env = { ...process.env, NO_COLOR: '1' };
  return execFileSync(process.execPath, ['bin/watcher.js', ...words, '--help'], { encoding: 'utf8', env });
}
