import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod/mini';
import { WatcherError } from '../domain/errors.js';
import { expecting, validate } from '../domain/fields.js';

export interface CommandHook {
  readonly type: 'command';
  readonly command: string;
  readonly timeout: number;
}

const anObject = expecting('a JSON object');
const aList = expecting('a list');
const group = z.object(
  { hooks: z.optional(z.array(z.object({ command: z.optional(z.unknown()) }, anObject), aList)) },
  anObject,
);
const settingsSchema = z.object(
  { hooks: z.optional(z.object({ SessionStart: z.optional(z.array(group, aList)) }, anObject)) },
  anObject,
);

const OUR_COMMAND = /watcher(\.js)?['"]? hook run --client claude\b/;

/** The settings with our hook in them, edited as text so that every other byte stays as the user wrote it. */
export function withSessionStartHook(text: string, hook: CommandHook, file: string): string {
  const groups = parseSettings(text, file).hooks?.SessionStart ?? [];
  for (const [groupIndex, { hooks = [] }] of groups.entries()) {
    const index = hooks.findIndex(({ command }) => typeof command === 'string' && OUR_COMMAND.test(command));
    if (index === -1) continue;
    if (hooks[index]?.command === hook.command) return text;
    return edit(text, ['hooks', 'SessionStart', groupIndex, 'hooks', index, 'command'], hook.command);
  }
  // With no matcher, it runs at start-up, resume, clear and compaction alike.
  return edit(text.trim() === '' ? '{}\n' : text, ['hooks', 'SessionStart', groups.length], {
    hooks: [hook],
  });
}

function parseSettings(text: string, file: string): z.infer<typeof settingsSchema> {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    throw new WatcherError(
      'bad_input',
      `${file} is not valid JSON (${printParseErrorCode(first.error)} in line ${line}) and was left as it is; correct it and install again`,
    );
  }
  return validate(settingsSchema, settings === undefined ? {} : settings, `${file} was left as it is: `);
}

function edit(text: string, path: JSONPath, value: unknown): string {
  const indent = text.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
