/**
 * What has to be known of a client's arguments to give it another prompt. Each list is of words, with spaces between.
 * `--option=value` in a list stands for the option with that value only.
 */
export interface CommandLine {
  /** Its program, and the package that a launcher such as `npx` is given. */
  readonly programs: string;
  readonly subcommands?: string;

  /** The options that take no value. */
  readonly switches: string;
  /** The options that take the next word, unless that is an option. */
  readonly valued: string;
  /** The options that take all words up to the next option. */
  readonly lists?: string;
  /** The options whose value is the prompt. */
  readonly promptOptions?: string;

  /** After one of these words, an operand is the prompt and no command of another kind. */
  readonly headless?: string;
  /** Even without such a word, it takes an operand with a space in it for the prompt. */
  readonly takesSentence?: true;
  /** Its prompt may be several operands. */
  readonly joinsOperands?: true;
  /** An operand that only says where the prompt is to be read. */
  readonly promptSource?: RegExp;
  /** With one of these words, its operands are not given to the model as they are. */
  readonly withoutPrompt?: string;

  /** The words by which it goes on from an earlier session. */
  readonly continues: string;
  /** The other words that a resumed run goes without. */
  readonly ofFirstRun?: string;
  /** With one of these words, there is no session that could be resumed. */
  readonly unresumable?: string;
  /** An option that may go without a value, and fails when it is given the same one again. Its long name is last. */
  readonly namesOnce?: string;
  /** What it prints on standard error when it has not got the session, and so has done nothing. */
  readonly lacksSession?: RegExp;
  /** `kept` are the arguments of the first run, without its prompt and the words above. */
  resume(kept: readonly string[], session: ClientSession, prompt: string): string[];
  /** For a client that would act on some of a prompt's text. */
  literal?(text: string): string;
}

export interface ClientSession {
  readonly client: string;
  readonly id: string;
  /** The name of the worktree that the client made for it. */
  readonly worktree?: string;
}

/** A subcommand, an operand, or an option with its values. An `unknown` option has all the words that it might take. */
export interface Argument {
  readonly kind: 'known' | 'unknown' | 'operand' | 'prompt_option';
  readonly name?: string;
  readonly words: readonly string[];
}

export function isAmong(list: string | undefined, word: string | undefined): boolean {
  return word !== undefined && list?.split(/\s+/).includes(word) === true;
}

export function isListed(list: string | undefined, { name, words }: Argument): boolean {
  return name !== undefined && (isAmong(list, name) || isAmong(list, words.join('=')));
}

export function readArguments(words: readonly string[], line: CommandLine): Argument[] {
  const found: Argument[] = [];
  const rest = [...words];
  const operand = (word: string): Argument => ({ kind: 'operand', words: [word] });
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...found, { kind: 'known', name: word, words: [word] }, ...rest.map(operand)];
    if (isOption(word)) found.push(readOption(word, rest, line));
    else if (isAmong(line.subcommands, word) && !found.some(({ kind }) => kind === 'operand'))
      found.push({ kind: 'known', name: word, words: [word] });
    else found.push(operand(word));
  }
  return found;
}

/** Takes the option's values out of `rest`. */
function readOption(word: string, rest: string[], line: CommandLine): Argument {
  const [name] = word.split('=', 1);
  const offered = name === word ? [...rest, '--'].findIndex(isOption) : 0;
  const taking = (kind: Argument['kind'], most: number): Argument => ({
    kind,
    name,
    words: [word, ...rest.splice(0, Math.min(most, offered))],
  });
  if (isAmong(line.promptOptions, name)) return taking('prompt_option', 1);
  if (isAmong(line.switches, name)) return taking('known', 0);
  if (isAmong(line.valued, name)) return taking('known', 1);
  return taking(isAmong(line.lists, name) ? 'known' : 'unknown', offered);
}

/** A prompt may begin with a dash, as a list does. */
function isOption(word: string): boolean {
  return /^-[\w-]+(=|$)/.test(word);
}
