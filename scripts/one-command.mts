import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** Where every command, and every method of the library, has its module named. */
const LISTS = /[/\\]src[/\\](cli[/\\]command-list|open)\.ts$/;
const LISTED = /(?<=use\(|load\(|\(await (?=import\('\.\/commands))import\('[^']*\/([\w-]+)\.js'\)/g;

/** Leaves out the other commands, and the library's other methods. A command and its method have modules of one name. */
export function oneCommand(command: string): Plugin {
  return {
    name: 'one-command',
    setup({ onLoad }) {
      onLoad({ filter: LISTS, namespace: 'file' }, ({ path }) => {
        const whole = readFileSync(path, 'utf8');
        const contents = whole.replace(LISTED, (call, name) =>
          name === command ? call : `Promise.reject(new Error('${name} is not in the bundle of ${command}'))`,
        );
        // After a change of their form, each command would be slower and nothing else would say so.
        if (contents === whole) throw new Error(`nothing was left out of ${path}`);
        return { contents, loader: 'ts' };
      });
    },
  };
}
