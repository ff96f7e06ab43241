import { type Command, InvalidArgumentError } from 'commander';

export interface CommonFlags {
  C?: string;
  json?: boolean;
}

export function withCommonFlags(command: Command): Command {
  return command
    .option('-C <dir>', 'the workspace, and the base of relative paths')
    .option('--json', 'print JSON');
}

export function defineCommand(
  parent: Command,
  name: string,
  description: string,
  examples: readonly string[],
): Command {
  const command = parent.command(name, { isDefault: name === 'status' }).description(description);
  return withCommonFlags(command).addHelpText('after', exampleText(examples));
}

export function exampleText(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`;
}

/** A command's own flags, which have the names of the library's options. */
export function ownFlags<Flags extends object>(command: Command): Flags {
  const { C: _workspace, json: _json, ...flags } = command.opts();
  return flags as Flags;
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}
