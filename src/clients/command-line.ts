/** What has to be known of a client's arguments to give it another prompt. Each list is of words, with spaces between. */
export interface CommandLine {
  /** Its program, and the package that a launcher such as `npx` is given. */
  readonly programs: string;
  /** The operands that are commands, and no part of the prompt. */
  readonly subcommands?: string;
  /** The options that take no value. Any other takes the next word, unless that is an option. */
  readonly switches: string;
  /** The options that take all words up to the next option. */
  readonly lists?: string;
  /** The options whose value is the prompt. */
  readonly promptOptions?: string;
  /** The words that choose a session or add to its first prompt, which a resumed run goes without. */
  readonly ofFirstRun: string;
  /** With one of these words, there is no session that could be resumed. */
  readonly unresumable?: string;
  /** `kept` are the arguments of the first run, without its prompt and `ofFirstRun`. */
  resume(kept: readonly string[], session: string, prompt: string): string[];
  /** For a client that would act on some of a prompt's text. */
  literal?(text: string): string;
}

/** An option with its values, a subcommand, or a part of the prompt. */
export interface Argument {
  readonly name: string | undefined;
  readonly words: readonly string[];
  readonly isPrompt: boolean;
}

export function isAmong(list: string | undefined, word: string | undefined): boolean {
  return word !== undefined && list?.split(/\s+/).includes(word) === true;
}

export function readArguments(words: readonly string[], line: CommandLine): Argument[] {
  const found: Argument[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...found, { name: undefined, words: [word, ...rest], isPrompt: true }];
    if (!isOption(word)) {
      const isCommand = isAmong(line.subcommands, word);
      found.push({ name: isCommand ? word : undefined, words: [word], isPrompt: !isCommand });
      continue;
    }
    const [name] = word.split('=', 1);
    const offered = [...rest, '--'].findIndex(isOption);
    const wanted = isAmong(line.lists, name) ? offered : Number(!isAmong(line.switches, name));
    const values = name === word ? rest.splice(0, Math.min(wanted, offered)) : [];
    found.push({ name, words: [word, ...values], isPrompt: isAmong(line.promptOptions, name) });
  }
  return found;
}

/** A prompt may begin with a dash, as a list does. */
function isOption(word: string): boolean {
  return /^-[\w-]+(=|$)/.test(word);
}
