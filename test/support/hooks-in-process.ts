import { Readable } from 'node:stream';
import { vi } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { startHook } from '../../src/hooks/start.js';
import { idsInText, payload, textForModel } from './hooks.js';
import { sandbox } from './sandbox.js';

/** As `hooked`, but `hook run` is called in this process, with its streams replaced. One call at a time. */
export function hookedInProcess() {
  const box = sandbox();
  box.write('watcher.config.json', '{}');

  const calls: { tookShortWay: boolean }[] = [];
  const hook = async (name: string, fields = {}, { flags = [], env = {} } = {}) => {
    const output = { stdout: '', stderr: '' };
    const input = Readable.from([payload(name, { cwd: box.root, session_id: 'one', ...fields })]);
    const collect = (stream: 'stdout' | 'stderr') =>
      vi.spyOn(process[stream], 'write').mockImplementation((text) => {
        output[stream] += text;
        return true;
      });
    const replaced = [
      vi.spyOn(process, 'stdin', 'get').mockReturnValue(input),
      collect('stdout'),
      collect('stderr'),
    ];
    for (const [key, value] of Object.entries(env)) vi.stubEnv(key, value);
    let tookShortWay = true;
    await startHook(['--client', name.split('-')[0], ...flags], (call) => {
      tookShortWay = false;
      return runHook(call);
    });
    calls.push({ tookShortWay });
    const code = process.exitCode ?? 0;
    process.exitCode = undefined;
    vi.unstubAllEnvs();
    for (const spy of replaced) spy.mockRestore();
    return { code, ...output };
  };
  const say = async (...args: Parameters<typeof hook>) => textForModel(await hook(...args));
  const idsIn = async (...args: Parameters<typeof hook>) => idsInText(await say(...args));
  return { ...box, hook, say, idsIn, calls };
}
