import { readFileSync } from 'node:fs';
import { sandbox } from './sandbox.js';

export const payload = (name: string, fields = {}) =>
  JSON.stringify({ ...JSON.parse(readFileSync(`test/fixtures/payloads/${name}.json`, 'utf8')), ...fields });

/** A workspace whose hooks are fed captured payloads, by default all of one session. */
export function hooked() {
  const box = sandbox();
  box.write('watcher.config.json', '{}');
  const hook = (name: string, fields = {}, { flags = [], env = {} } = {}) => {
    const input = payload(name, { cwd: box.root, session_id: 'one', ...fields });
    return box.run(['hook', 'run', '--client', name.split('-')[0], ...flags], {
      input,
      env,
      cwd: box.env.HOME,
    });
  };
  const say = (...args: Parameters<typeof hook>) => textForModel(hook(...args));
  const idsIn = (...args: Parameters<typeof hook>) => idsInText(say(...args));
  return { ...box, hook, say, idsIn };
}

export function textForModel({ code, stdout, stderr }): string {
  if (code !== 0 || stderr !== '') throw new Error(`exit ${code}: ${stderr}`);
  const output = JSON.parse(stdout || '{}');
  return output.hookSpecificOutput?.additionalContext ?? output.reason ?? '';
}

export const idsInText = (text: string) => [...text.matchAll(/^- (\S+) \(/gm)].map(([, id]) => id);
