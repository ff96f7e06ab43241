import { type Fields, text } from './fields.js';

/** A client's names for the tools that matter to us. */
export interface ToolNames {
  readonly shell: readonly string[];
  readonly write: readonly string[];
}

export interface ToolCall {
  readonly name: string;
  readonly kind: 'shell' | 'write' | 'other';
  readonly command?: string;
  /** It was left to run on, so its result says nothing of how it ended. */
  readonly inBackground?: boolean;
  readonly paths?: readonly string[];
  /** What a tool of another kind was used on. */
  readonly subject?: string;
}

export interface ToolResult {
  readonly output?: string;
  readonly exitCode?: number;
  /** Undefined if the client does not tell. */
  readonly isError?: boolean;
  readonly wasRefused?: boolean;
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update) File|Move to): (.+)$/gm;

/** The clients name their tools differently, but agree well enough on the arguments. */
export function toolCall(names: ToolNames, tool: unknown, input: Fields = {}): ToolCall {
  const name = text(tool) ?? 'a tool';
  if (names.shell.includes(name)) {
    const inBackground = input.run_in_background === true || input.is_background === true;
    return { name, kind: 'shell', command: text(input.command), inBackground };
  }
  const path = text(input.file_path ?? input.filePath ?? input.path ?? input.notebook_path);
  if (!names.write.includes(name) || input.command === 'view') {
    const subject = text(input.pattern ?? input.query ?? input.url ?? path ?? input.description);
    return { name, kind: 'other', subject };
  }
  const patch = text(input.patchText ?? input.input) ?? '';
  const paths = path ? [path] : [...patch.matchAll(PATCHED_FILE)].flatMap(([, file]) => file ?? []);
  return { name, kind: 'write', paths };
}
