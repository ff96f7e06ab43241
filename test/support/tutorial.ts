import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { LAUNCHER } from './sandbox.js';

const FOLDER = '/tmp/tutorial';
const BLOCK = /^```(sh|console)\n(.*?)^```/gms;
const BETWEEN = '--- next block ---';

/** Types the page's commands into one shell, and returns the page with the output that they really gave. */
export function withRealOutput(page: string) {
  const script = [...page.matchAll(BLOCK)].map(([, language, code]) =>
    language === 'sh' ? code : [...code.matchAll(/^\$ (.*)/gm)].map(echoed).join('\n'),
  );
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'watcher-tutorial-')));
  try {
    mkdirSync(join(home, 'bin'));
    symlinkSync(LAUNCHER, join(home, 'bin/watcher'));
    const env = {
      HOME: home,
      PATH: join(home, 'bin') + delimiter + process.env.PATH,
      TZ: 'UTC',
      COLUMNS: '110',
    };
    const whole = `exec 2>&1\n${script.join(`\necho '${BETWEEN}'\n`)}`.replaceAll(FOLDER, home);
    const { stdout } = spawnSync('sh', ['-c', whole], { env, cwd: home, encoding: 'utf8', timeout: 100_000 });
    const outputs = stdout.replaceAll(home, FOLDER).split(`${BETWEEN}\n`);
    return page.replace(BLOCK, (_, language, code) => {
      return `\`\`\`${language}\n${language === 'sh' ? code : ''}${outputs.shift()}\`\`\``;
    });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function echoed([line, command]: RegExpMatchArray) {
  return `cat <<'TYPED'\n${line}\nTYPED\n${command}`;
}

/** Without what differs from one run to the next: times, ages, process ids, commits, and so the widths of columns. */
export function timeless(page: string) {
  return page
    .replace(/\d{4}-\d\d-\d\d[T ][\d:.]+Z?/g, 'TIME')
    .replace(/\b\d+[sm]\b/g, 'AGE')
    .replace(/process \d+/g, 'process ID')
    .replace(/(landed as|--keep) \w+/g, '$1 COMMIT')
    .replace(/ +/g, ' ');
}
