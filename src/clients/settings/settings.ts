import { type JSONPath, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { anObject, expecting, validate } from '../../domain/input/fields.js';
import { CLIENTS, type ClientName } from '../clients.js';
import { appendTo, removeAt, replaceAt } from './json-text.js';

// Finds, adds and removes our hooks in the text of a client's settings. All clients share one layout.

export interface OurHook {
  readonly event: string;
  readonly command: string;
  /** The part of the command that starts `watcher`. */
  readonly program: string;
  /** It is as `install` writes it. One that the user has made their own is never changed or removed. */
  readonly isManaged: boolean;
  readonly path: JSONPath;
  readonly isAloneInGroup: boolean;
  readonly isInLastGroup: boolean;
}

const aList = expecting('a list');
const handler = z.object({ command: z.optional(z.unknown()) }, anObject);
const groups = z.optional(
  z.array(
    z.object({ matcher: z.optional(z.unknown()), hooks: z.optional(z.array(handler, aList)) }, anObject),
    aList,
  ),
);

export function findOurHooks(text: string, client: ClientName, file: string): OurHook[] {
  const { registrations } = CLIENTS[client].settings;
  const shape = Object.fromEntries(registrations.map(({ event }) => [event, groups]));
  const schema = z.object({ hooks: z.optional(z.object(shape, anObject)) }, anObject);
  const settings = validate(schema, parseJson(text, file), `${file} was left as it is: `);
  const ours = new RegExp(`^(.*watcher(?:\\.js)?['"]?) hook run --client ${client}\\b(.*)`, 's');

  return registrations.flatMap(({ event, matcher: ourMatcher }) =>
    (settings.hooks?.[event] ?? []).flatMap(({ hooks = [], matcher }, groupIndex, all) =>
      hooks.flatMap(({ command }, index) => {
        const [, program, rest = ''] = (typeof command === 'string' && command.match(ours)) || [];
        if (!program) return [];
        const isPlain =
          /^( --wired)?( \|\| true)?$/.test(rest) && !/[;&|]/.test(program.replace(/'[^']*'/g, ''));
        return {
          event,
          command: String(command),
          program,
          isManaged: isPlain && (matcher || undefined) === ourMatcher,
          path: ['hooks', event, groupIndex, 'hooks', index],
          isAloneInGroup: hooks.length === 1,
          isInLastGroup: groupIndex === all.length - 1,
        };
      }),
    ),
  );
}

/** New entries go last, because Codex knows an approved hook by its position. */
export function withOurHooks(
  text: string,
  client: ClientName,
  program: string,
  file: string,
  keep: (hook: OurHook) => boolean = () => false,
): string {
  const present = findOurHooks(text, client, file).filter(({ isManaged }) => isManaged);
  return CLIENTS[client].settings.registrations.reduce((edited, { event, matcher, timeout, wakes }) => {
    // `|| true`, because a launcher that has gone missing would block every prompt in Gemini.
    const command = `${program} hook run --client ${client} --wired${wakes ? '' : ' || true'}`;
    const found = present.find((hook) => hook.event === event);
    if (found)
      return found.command === command || keep(found)
        ? edited
        : replaceAt(edited, [...found.path, 'command'], command);
    return appendTo(edited, ['hooks', event], {
      matcher,
      hooks: [{ type: 'command', command, timeout, asyncRewake: wakes }],
    });
  }, text);
}

export function withoutOurHooks(text: string, client: ClientName, file: string): string {
  const last = findOurHooks(text, client, file).findLast(({ isManaged }) => isManaged);
  if (!last) return text;
  const path = last.isAloneInGroup ? last.path.slice(0, -2) : last.path;
  return withoutOurHooks(removeAt(text, path), client, file);
}

/** Why a client would not run hooks that are in its settings. */
export function obstaclesIn(text: string, client: ClientName, file: string): string[] {
  return CLIENTS[client].settings.obstacles(text).map((obstacle) => `${file} ${obstacle}`);
}

function parseJson(text: string, file: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const line = text.slice(0, first.offset).split('\n').length;
  throw new WatcherError(
    'bad_input',
    `${file} is not valid JSON (${printParseErrorCode(first.error)} in line ${line}) and was left as it is; correct it and try again`,
  );
}
