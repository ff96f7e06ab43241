// Splits what a worker typed into its simple commands. `shell-quote` knows neither line breaks nor here-documents.

export interface SimpleCommand {
  /** Without their quotes, and without redirections. */
  readonly words: string[];
  /** Its here-document. */
  input: string;
  /** What joins it to the next command: `&&`, `||`, `|`, `&`, or `;` for a line break too. */
  joint: string;
}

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

function unquoted(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped?.replace('\n', '') ?? '',
  );
}
