import type { JSX } from 'preact';
import { Command } from './parts/command.js';

const STEPS = [
  ['Let watcher run a worker. It can be any program.', 'watcher run t1 --agent demo -- echo hello'],
  [
    'Or record a task that you have dispatched yourself.',
    'watcher record t2 --agent codex --title "Fix the login test"',
  ],
  ['Have your agent sessions told of each change.', 'watcher hook install --client claude'],
] as const;

export function FirstSteps({ workspace }: { workspace: string }): JSX.Element {
  return (
    <section class="card first-steps">
      <h1>No tasks yet</h1>
      <p class="muted">
        Run one of these in <code>{workspace}</code>. A task appears here as soon as it is recorded.
      </p>
      <ol>
        {STEPS.map(([why, command]) => (
          <li key={command}>
            <p>{why}</p>
            <Command>{command}</Command>
          </li>
        ))}
      </ol>
    </section>
  );
}
