import type { Progress } from '../../index.js';
import { oneLine, shorten } from '../../views/text.js';

const QUIET_MS = 500;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';
/** Even in letters that take two cells, the line fits on the usual terminal, where it must not wrap. */
const STEP_CHARS = 32;

/** One line on a terminal, which appears once the work proves long and is gone when it ends. */
export class ProgressLine {
  #nextMs = Date.now() + QUIET_MS;
  #isShown = false;
  readonly #said = new Set<string>();

  readonly show = ({ step, share, notice }: Progress): void => {
    if (notice) {
      this.clear();
      if (!this.#said.has(notice)) process.stderr.write(`watcher: ${oneLine(notice)}\n`);
      this.#said.add(notice);
    } else if (share >= 1) {
      this.clear();
    } else if (Date.now() >= this.#nextMs && process.stderr.isTTY && process.env.TERM !== 'dumb') {
      const percent = share > 0 ? ` ${Math.floor(share * 100)}%` : '';
      process.stderr.write(`${CLEAR_LINE}${shorten(oneLine(step), STEP_CHARS)}…${percent}`);
      this.#nextMs = Date.now() + REDRAW_MS;
      this.#isShown = true;
    }
  };

  clear(): void {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
