import fc from 'fast-check';

fc.configureGlobal({ seed: 20260105, numRuns: 200 });

// Nothing in the environment of whoever runs the tests may choose a workspace, a colour or a width.
for (const name of Object.keys(process.env)) {
  if (/^(WATCHER_|CLAUDE_|GIT_(DIR|WORK_TREE|INDEX_FILE)$|NO_COLOR$|FORCE_COLOR$|COLUMNS$)/.test(name))
    delete process.env[name];
}
