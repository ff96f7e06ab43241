import { masked, type Secrets } from './secrets.js';

const LONGEST_WORD = 4096;

/** Masks output that comes in pieces, where a cut may fall inside a secret. Its other bytes stay as they are. */
export class StreamMask {
  readonly #secrets: () => Secrets;
  #held = '';

  /** The secrets are asked for with each piece, since a command can make a `.env` file as it runs. */
  constructor(secrets: () => Secrets) {
    this.#secrets = secrets;
  }

  /** Returns what is safe to pass on. An end that may be part of a secret waits for the next piece. */
  push(piece: Buffer): Buffer {
    const secrets = this.#secrets();
    // Latin-1 has one letter for each byte, so output in any encoding comes through as it was.
    const text = this.#held + piece.toString('latin1');
    const finds = secrets.find(text);
    let cut = Math.min(lastWordIn(text), ...secrets.known.map((secret) => whereStartOf(secret.text, text)));
    for (const { start, end, from = start } of finds.toReversed()) if (from < cut && end >= cut) cut = from;
    // Secrets with nothing between them must not be held for ever.
    if (cut === 0 && text.length > 64 * LONGEST_WORD) cut = text.length;
    this.#held = text.slice(cut);
    const passed = finds.filter(({ start }) => start < cut);
    return Buffer.from(masked(text.slice(0, cut), passed), 'latin1');
  }

  end(): Buffer {
    const rest = this.#secrets().mask(this.#held);
    this.#held = '';
    return Buffer.from(rest, 'latin1');
  }
}

/** Where the unfinished word begins. A row of dots is none: it is the only sign of life that some commands give. */
function lastWordIn(text: string): number {
  let at = text.length;
  while (at > Math.max(text.length - LONGEST_WORD, 0) && text.charAt(at - 1) > ' ') at--;
  while (text[at] === '.') at++;
  return at;
}

/** The earliest place from which the rest of the text is a beginning of the secret; else the text's length. */
function whereStartOf(secret: string, text: string): number {
  let at = Math.max(text.length - secret.length + 1, 0);
  while (at < text.length && !(text[at] === secret[0] && secret.startsWith(text.slice(at)))) at++;
  return at;
}
