import { basename } from 'node:path';
import { isAmong } from './command-line.js';

/** A program that goes on to run another. */
interface Launcher {
  /** Its arguments that are one word. */
  readonly words?: RegExp;
  /** Its options that take a value. */
  readonly valued?: string;
  /** The program comes only after one of these. */
  readonly needs?: string;
}

const NPM_OPTIONS = '-- -y --yes --no --no-install -q --quiet --silent --offline --prefer-offline';

/** An argument that is not listed, as in `npx -c` or `env -S`, may give the words after it another meaning. */
const LAUNCHERS: Record<string, Launcher> = {
  env: { words: /^(--?|-i|--ignore-environment)$|^\w+=/, valued: '-u --unset -C --chdir' },
  timeout: {
    words: /^(-v|--foreground|--preserve-status|(-k)?[\d.]+[smhd]?)$/,
    valued: '-k --kill-after -s --signal',
  },
  nice: { words: /^-n?\d+$/, valued: '-n --adjustment' },
  nohup: {},
  stdbuf: { words: /^-[ioe]\w+$/, valued: '-i -o -e' },
  caffeinate: { words: /^-[dimsu]+$/, valued: '-t -w' },
  node: { words: /^--(no-warnings|max-old-space-size=\d+)$/ },
  npx: { words: oneOf(NPM_OPTIONS), valued: '-p --package --registry' },
  // Without the dashes, npm takes the client's options for its own.
  npm: { words: oneOf(`exec x ${NPM_OPTIONS}`), valued: '--package --registry', needs: '--' },
  bunx: { words: oneOf('--bun'), valued: '-p --package' },
  pnpx: { valued: '--package' },
  // `pnpm NAME` and `yarn NAME` may run a script of the project's.
  pnpm: { words: oneOf('dlx exec --silent'), valued: '--package', needs: 'dlx exec' },
  yarn: { words: oneOf('dlx -q --quiet'), valued: '-p --package', needs: 'dlx' },
};

/** Where a command names the program that it runs in the end. Undefined if a launcher leaves that in doubt. */
export function indexOfProgram(command: readonly string[], from = 0): number | undefined {
  const name = basename(command[from] ?? '');
  const launcher = Object.hasOwn(LAUNCHERS, name) ? LAUNCHERS[name] : undefined;
  if (!launcher) return from;

  let isReady = launcher.needs === undefined;
  for (let at = from + 1; at < command.length; at++) {
    const word = command[at] ?? '';
    isReady ||= isAmong(launcher.needs, word);
    if (isAmong(launcher.valued, word)) at++;
    else if (!launcher.words?.test(word) && !isAmong(launcher.valued, word.split('=', 1)[0]))
      return isReady && !word.startsWith('-') ? indexOfProgram(command, at) : undefined;
  }
  return undefined;
}

function oneOf(words: string): RegExp {
  return new RegExp(`^(${words.replaceAll(' ', '|')})$`);
}
