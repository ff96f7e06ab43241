import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LAUNCHER, sandbox } from '../support/sandbox.js';

test("pi's extension runs as it was written, and brings the briefing", () => {
  const box = sandbox();
  mkdirSync(box.path('node_modules/.bin'), { recursive: true });
  symlinkSync(LAUNCHER, box.path('node_modules/.bin/watcher'));
  box.run(['hook', 'install', '--client', 'pi']);
  box.run(['record', 't1']);
  box.write('extension.mjs', box.read('.pi/extensions/watcher.js'));
  const pi = `import extend from './extension.mjs';
    const handlers = {};
    extend({ on: (event, handler) => (handlers[event] = handler) });
    const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => 's' } };
    handlers.session_start({}, context);
    console.log(handlers.before_agent_start({}, context).message.content);`;
  const options = { cwd: box.root, env: box.env, encoding: 'utf8' };
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', pi], options)).toContain('- t1 ');
});
