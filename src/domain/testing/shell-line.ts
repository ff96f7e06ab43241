// The one reader of shell lines, which it never runs. `shell-quote` knows neither line breaks nor here-documents.

export interface SimpleCommand {
  /** Without their quotes, and without redirections. */
  readonly words: string[];
  /** Its here-document. */
  input: string;
  /** What joins it to the next command: `&&`, `||`, `|`, `&`, or `;` for a line break too. */
  joint: string;
}

/** An escaped letter or a quotation, which may still be open in a line that is being typed. */
export const QUOTED = /\\(.?)|'([^']*)'?|"((?:[^"\\]|\\.?)*)"?/gs;
const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\([^()]*\)|[^\s'"\\;&|<>()])+/s;
const TOKEN = new RegExp(
  [
    /#[^\n]*|\\\n/,
    /<<-?[ \t]*['"\\]?(?<delimiter>\w+)['"]?/,
    /(?<redirection>(?:\d?|&)(?:<<<|>>|[<>])&?)/,
    /(?<joint>&&|\|[|&]?|[;&\n])/,
    new RegExp(`(?<word>${WORD.source})`),
  ]
    .map(({ source }) => source)
    .join('|'),
  'gs',
);
const JOINTS: Record<string, string> = { '\n': ';', '|&': '|' };

export function simpleCommandsOf(line: string): SimpleCommand[] {
  const tokens = new RegExp(TOKEN);
  const commands: SimpleCommand[] = [];
  const awaitingInput: [SimpleCommand, delimiter: string][] = [];
  let current: SimpleCommand = { words: [], input: '', joint: ';' };
  let isRedirected = false;

  for (let token = tokens.exec(line); token; token = tokens.exec(line)) {
    const { delimiter, redirection, joint, word } = token.groups ?? {};
    if (delimiter) awaitingInput.push([current, delimiter]);
    if (word && !isRedirected) current.words.push(unquoted(word));
    isRedirected = redirection !== undefined;
    if (!joint) continue;

    current.joint = JOINTS[joint] ?? joint;
    if (current.words.length > 0) commands.push(current);
    current = { words: [], input: '', joint: ';' };
    for (const [command, end] of joint === '\n' ? awaitingInput.splice(0) : []) {
      const rest = line.slice(tokens.lastIndex);
      const closing = new RegExp(`^\\t*${end}$`, 'm').exec(rest);
      command.input = rest.slice(0, closing?.index);
      tokens.lastIndex += command.input.length + (closing?.[0].length ?? 0);
    }
  }
  return current.words.length > 0 ? [...commands, current] : commands;
}

/** The script of a line that is just `sh -c SCRIPT`, as clients wrap their commands. Any other line is itself. */
export function withoutShell(line: string): string {
  const [command, another] = /^\S*sh -l?c /.test(line) ? simpleCommandsOf(line) : [];
  return (!another && command?.words.length === 3 && command.words[2]) || line;
}

export function unquoted(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped?.replace('\n', '') ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
  );
}
