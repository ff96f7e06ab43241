import { shorten } from '../../views/text.js';
import { ClientReader } from './client-reader.js';
import { JsonObjects } from './json-objects.js';
import { Narrator } from './narrator.js';

const LINE_CHARS = 2000;
const OPENS_JSON = /^\ufeff?(\[?\{\s*("|$)|\[\s*$)/;
const OPENS_INDENTED_JSON = /^\ufeff?[[{]\s*$/;
const INSIDE_INDENTED_JSON = /^(\s|[\]}])/;
const NEW_WORKER = /^\[watcher: attempt \d+ /;

/** Turns a worker's log into lines for a person: an agent client's JSON is put in words, and the rest stays. */
export class ReadableLog {
  #lines: string[] = [];
  /** JSON that is no known client's so far. Some clients print a few events before the one that they are known by. */
  #unclaimed: string[] = [];
  #isInIndentedJson = false;
  #narrator = this.#newNarrator();
  #reader = new ClientReader({ onlooker: this.#narrator });
  readonly #objects = new JsonObjects((event) => {
    this.#reader.read(event, 'stdout');
    if (this.#reader.reading) this.#narrator.catchUp(this.#reader.reading.transcript);
  });

  /** Takes the log's next lines, and gives what they add. Unless they are the last, it may hold half a sentence back. */
  read(lines: readonly string[], areLast: boolean): string[] {
    for (const line of lines) this.#readLine(line);
    if (areLast || !this.#isInIndentedJson) this.#showUnclaimed();
    if (areLast) this.#narrator.finishLine();
    return this.#lines.splice(0).map((line) => shorten(line, LINE_CHARS));
  }

  #readLine(line: string): void {
    const goesOn = this.#isInIndentedJson && INSIDE_INDENTED_JSON.test(line);
    this.#isInIndentedJson = goesOn ? /^\s/.test(line) : OPENS_INDENTED_JSON.test(line);
    if (goesOn || OPENS_JSON.test(line)) {
      this.#objects.push(`${line}\n`);
      if (this.#reader.reading) this.#unclaimed = [];
      else this.#unclaimed.push(line);
      return;
    }
    this.#showUnclaimed();
    if (NEW_WORKER.test(line)) {
      this.#narrator.finishLine();
      this.#narrator = this.#newNarrator();
      this.#reader = new ClientReader({ onlooker: this.#narrator });
    }
    this.#lines.push(line);
  }

  #showUnclaimed(): void {
    for (const line of this.#unclaimed.splice(0)) this.#lines.push(line);
  }

  #newNarrator(): Narrator {
    return new Narrator((line) => this.#lines.push(line));
  }
}
