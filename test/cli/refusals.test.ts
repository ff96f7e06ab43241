import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commits, repo } from '../support/repo.js';

/** The cache is disposable, a breaker's refusal is noted for the digest, and a check has its logs. */
const NO_CHANGE = /\/\.cache\/|\/\.local\/refus|\/local\.refus|\/logs\/(checks|setup)\//;

function filesIn(root: string) {
  const paths = readdirSync(root, { recursive: true }).map((name) => join(root, name));
  const files = paths.filter(
    (path) => !NO_CHANGE.test(path) && !path.endsWith('/index') && statSync(path).isFile(),
  );
  return Object.fromEntries(files.map((path) => [path, readFileSync(path, 'latin1')]));
}

test('a command that is refused changes nothing', () => {
  const box = repo();
  box.work(commits(), ['--worktree', '--agent', 'held', '--check', 'false'], 'unjudged');
  box.run(['record', 'open', '--check', 'false']);
  box.run(['record', 'closed']);
  box.run(['close', 'closed', '--status', 'cancelled']);
  for (const id of ['a', 'b']) box.work('exit 1', ['--agent', 'held'], id);
  box.write('bad.jsonl', '{"task_id":"new","status":"pending"}\nnot JSON\n');
  const before = filesIn(box.root);

  for (const [code, line] of [
    [3, 'retry unjudged'],
    [2, 'answer unjudged yes'],
    [3, 'run new --agent held --worktree -- true'],
    [3, 'run unjudged --worktree -- true'],
    [3, 'record new --agent held --if-admitted'],
    [2, 'run new --worktree --base none -- true'],
    [2, 'retry unjudged --tty'],
    [3, 'close a open --status done'],
    [3, 'adjudicate unjudged open'],
    [2, 'cancel open unknown'],
    [2, 'reopen unknown'],
    [3, 'step --task closed -- touch ran'],
    [2, 'import ../bad.jsonl'],
  ]) {
    expect.soft(box.run(line.split(' ')).code, line).toBe(code);
    expect(filesIn(box.root), line).toEqual(before);
  }
});
