import { vi } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { readInput, writeError, writeOutput } from '../../src/hooks/streams.js';
import { idsInText, payload, textForModel } from './hooks.js';
import { sandbox } from './sandbox.js';

vi.mock('../../src/hooks/streams.js');

/** As `hooked`, but `hook run` is called in this process, with its streams replaced. One call at a time. */
export function hookedInProcess() {
  const box = sandbox();
  box.write('watcher.config.json', '{}');

  const hook = async (name: string, fields = {}, { flags = [], env = {} } = {}) => {
    const output = { stdout: '', stderr: '' };
    vi.mocked(readInput).mockResolvedValue(payload(name, { cwd: box.root, session_id: 'one', ...fields }));
    vi.mocked(writeOutput).mockImplementation((line) => {
      output.stdout += `${line}\n`;
    });
    vi.mocked(writeError).mockImplementation((line) => {
      output.stderr += `${line}\n`;
    });
    for (const [key, value] of Object.entries(env)) vi.stubEnv(key, value);
    await runHook(['--client', name.split('-')[0], ...flags]);
    const code = process.exitCode ?? 0;
    process.exitCode = undefined;
    vi.unstubAllEnvs();
    return { code, ...output };
  };
  const say = async (...args: Parameters<typeof hook>) => textForModel(await hook(...args));
  const idsIn = async (...args: Parameters<typeof hook>) => idsInText(await say(...args));
  return { ...box, hook, say, idsIn };
}
