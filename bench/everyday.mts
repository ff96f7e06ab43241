// The commands that are run all day, and a workspace to run them in.
import { appendFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type HistoryShape, writeHistory } from './history.mjs';
import { type Call, run, watcher } from './processes.mjs';

const hook = (workspace: string, round: number): Call => ({
  ...watcher(workspace, 'hook', 'run', '--client', 'claude'),
  input: JSON.stringify({ hook_event_name: 'SessionStart', session_id: `s${round}`, cwd: workspace }),
});

const quietHook = (workspace: string): Call => ({
  ...watcher(workspace, 'hook', 'run', '--client', 'claude'),
  input: JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'quiet', cwd: workspace }),
});

export const NO_NEWS = 'the hook with no news';

/** News comes a briefing's worth at a time. The first call without any leaves the note that the timed one finds. */
export function hookWithNoNews(workspace: string): Call {
  for (let call = 0; call < 20; call++)
    if (run(quietHook(workspace)).stdout === '') return quietHook(workspace);
  throw new Error('the hook never runs out of news');
}

/** Each round closes the tasks that it records, so the number of open ones stays put. */
export const COMMANDS: Record<string, (workspace: string, round: number) => Call> = {
  'hook run': hook,
  status: (workspace) => watcher(workspace, 'status'),
  briefing: (workspace) => watcher(workspace, 'briefing'),
  'record, a new id': (workspace, round) =>
    watcher(workspace, 'record', `new${round}`, '--agent', 'codex', '--title', `Translate page ${round}`),
  'record, one closed long ago': (workspace, round) => watcher(workspace, 'record', `t${round}`),
  close: (workspace, round) => {
    writeFileSync(join(workspace, 'ledger', 'events', `new${round}.done`), '');
    return watcher(workspace, 'close', `new${round}`, `t${round}`, '--status', 'done');
  },
  admit: (workspace, round) =>
    watcher(workspace, 'admit', '--agent', 'gemini', '--title', `Index page ${round}`),
};

export function workspaceWith(folder: string, shape: HistoryShape): string {
  const workspace = join(folder, `${shape.events}-${shape.open}`);
  writeHistory(workspace, shape);
  run(watcher(workspace, 'status'));
  if (!run(hook(workspace, -1)).stdout.includes('open3')) throw new Error('the hook gives no briefing');
  return workspace;
}

/** One each about the config, the ledger and a task. */
export function withWarnings(workspace: string): string {
  writeFileSync(join(workspace, 'watcher.config.json'), '{"misspelt":1}');
  appendFileSync(join(workspace, 'ledger', 'delegations.jsonl'), 'not an event\n');
  const marker = join(workspace, 'ledger', 'events', 'open1.result.json');
  writeFileSync(marker, '{');
  const aMinuteAgo = new Date(Date.now() - 60_000);
  utimesSync(marker, aMinuteAgo, aMinuteAgo);
  return workspace;
}
