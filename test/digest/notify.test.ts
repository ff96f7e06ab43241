import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LAUNCHER, parseJsonl, sandbox } from '../support/sandbox.js';

const NOTE_ENV = `'${process.execPath}' -p 'JSON.stringify(process.env)' >> told`;

async function watching(command: string, title = 'Fix\nthe login') {
  const box = sandbox();
  const watcher = await box.open();
  await watcher.record({ task_id: '@t', title, check: 'true' });
  const watch = box.start(['watch', '--json', '--exec', command]);
  await expect.poll(() => watch.lines()[0]).toEqual({ type: 'ready' });
  const told = () => (existsSync(box.path('told')) ? parseJsonl(box.read('told')) : []);
  return { ...box, watcher, watch, told };
}

test('the command runs for a question, a result, a verdict and a failure, and is told of each', async () => {
  const box = await watching(NOTE_ENV);
  const last = () => expect.poll(() => box.told().at(-1));
  const asking = box.watcher.ask('Which $(port)?', { task_id: '@t' });
  await last().toMatchObject({
    WATCHER_CHANGE: 'question',
    WATCHER_TITLE: 'Fix the login',
    WATCHER_QUESTION: 'Which $(port)?',
    WATCHER_CAUSE: '',
    WATCHER_MESSAGE: '@t asking: Fix the login: Which $(port)?',
  });
  await box.watcher.answer('@t', '80');
  await asking;
  box.marker('@t.result.json', '{"summary":"It\\u0000works."}');
  await last().toMatchObject({
    WATCHER_CHANGE: 'state',
    WATCHER_STATE: 'ready',
    WATCHER_SUMMARY: 'It works.',
  });
  await box.watcher.adjudicate('@t');
  await last().toMatchObject({
    WATCHER_CHANGE: 'verdict',
    WATCHER_VERDICT: 'done',
    WATCHER_MESSAGE: '@t judged done (basis: check): Fix the login: It works.',
  });
  await box.watcher.reopen('@t');
  box.marker('@t.failure-envelope.json', '{"cause":"usage_limit"}');
  await last().toMatchObject({
    WATCHER_STATUS: 'failure',
    WATCHER_CAUSE: 'usage_limit',
    WATCHER_VERDICT: '',
  });
});

test.each([
  ['failure-envelope.json', '', '{"cause":"usage_limit"}', 'usage_limit'],
  ['failure-envelope.json', '{"reason":"no', '{"reason":"no disk"}', 'no disk'],
  ['supervisor-crash-marker.json', '', '{"cause":"timeout"}', 'timeout'],
])('a %s that was seen as "%s" is told again once it says why', async (name, half, whole, why) => {
  const box = await watching(NOTE_ENV);
  const told = () => box.told().map((env) => env.WATCHER_CAUSE || env.WATCHER_MESSAGE);
  box.marker(`@t.${name}`, half);
  await expect.poll(told).toHaveLength(1);
  box.marker(`@t.${name}`, whole);
  await expect.poll(told).toEqual([expect.not.stringContaining(why), expect.stringContaining(why)]);
});

test('a command that adjudicates is not set off again by its own rejection', async () => {
  const box = await watching(
    `'${process.execPath}' '${LAUNCHER}' adjudicate "$WATCHER_TASK_ID"; ${NOTE_ENV}`,
  );
  await box.watcher.record({ task_id: 'liar' });
  box.marker('liar.result.json', '{"summary":"Trust me."}');
  await expect.poll(() => box.told().map((env) => env.WATCHER_CHANGE)).toEqual(['state', 'verdict']);
  // It comes after any third change of the other.
  box.marker('@t.failure-envelope.json');
  await expect.poll(() => box.watch.lines().some(({ task_id }) => task_id === '@t')).toBe(true);
  expect(box.watch.lines().filter(({ task_id }) => task_id === 'liar')).toMatchObject([
    { type: 'changed' },
    { type: 'judged', verdict: 'rejected' },
  ]);
});

const MESSAGE = '@t done: "a" $(b) ‹!channel› 한글';

test.skipIf(['curl', 'jq'].some((program) => spawnSync(program, ['--version']).error)).each([
  ['NTFY_URL', MESSAGE],
  ['WEBHOOK_URL', JSON.stringify({ text: MESSAGE })],
])("the manual's recipe with %s delivers a title as text", async (variable, body) => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push((await text(request)).trim());
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const recipes = [...readFileSync('docs/digest.md', 'utf8').matchAll(/--exec '([^']+)'/g)];
  const [, recipe] = recipes.find(([all]) => all.includes(variable));
  const address = `export no_proxy=127.0.0.1 ${variable}=http://127.0.0.1:${server.address().port}/topic`;
  const box = await watching(`${address}; ${recipe}`, '"a" $(b) <!channel> 한글');
  box.marker('@t.done');
  await expect.poll(() => bodies).toEqual([body]);
});
