import { existsSync } from 'node:fs';
import { codesOf, repo } from './repo.js';

export const nodeTest = (name: string, holds: string) =>
  `require('node:test')('${name}', () => require('node:assert').ok(${holds}));\n`;

/** A package with three tests, of which `adds` is red. */
export const SUMS = {
  '.gitignore': 'node_modules\nlib/\n',
  'package.json': '{\n  "name": "sums",\n  "scripts": { "test": "node --test" }\n}\n',
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'greet.js': "exports.greet = () => 'hello';\n",
  'test/sum.test.js':
    nodeTest('adds', "require('../sum').sum(2, 3) === 5") +
    nodeTest('zero', "require('../sum').sum(2, 0) === 2"),
  'test/greet.test.js': nodeTest('greets', "Object.values(require('../greet'))[0]() === 'hello'"),
};
export const FIX = 'sed -i.bak "s/a - b/a + b/" sum.js; rm sum.js.bak';
export const COMMIT = 'git add -A; git commit -qm work';

/** Shell words that replace a text in a file. */
export const edit = (file: string, from: string, to: string) =>
  `sed -i.bak 's#${from}#${to}#' ${file}; rm ${file}.bak`;

/** A repository whose `gate.check` is this command, and counts its own runs. */
export function checked(files: Record<string, string>, check: string, gate = {}) {
  const box = repo({
    ...files,
    'watcher.config.json': JSON.stringify({
      gate: { check: `echo >> "$WATCHER_REPO/../runs"; ${check}`, ...gate },
    }),
  });
  Object.assign(box.env, { npm_config_update_notifier: 'false' });
  return {
    ...box,
    runs: () => (existsSync(box.path('runs')) ? box.read('runs').length : 0),
    /** Runs the worker, and gives its verdict, reasons and cautions in one string. */
    verdictOn(script: string, id = 't', flags: string[] = []) {
      box.work(script, ['--worktree', '--verify', ...flags], id);
      const { verdict, verdict_reasons, verdict_cautions } = box.task(id);
      return [
        verdict,
        ...codesOf(verdict_reasons),
        ...codesOf(verdict_cautions).map((code) => `(${code})`),
      ].join(' ');
    },
  };
}
