import { type JSONPath, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import { anObject, expecting, validate } from '../../domain/input/fields.js';
import { HOOK_SECONDS } from '../client.js';
import { CLIENTS, type ClientName } from '../clients.js';
import { appendTo, removeAt, replaceAt } from './json-text.js';

// Finds, adds and removes our hooks in the text of a client's settings. That is JSON of one layout, or a script.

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
  const { registrations, script } = CLIENTS[client].settings;
  if (script) return hooksInScript(text, client);
  if (text === '') return [];
  const shape = Object.fromEntries(registrations.map(({ event }) => [event, groups]));
  const schema = z.object({ hooks: z.optional(z.object(shape, anObject)) }, anObject);
  const settings = validate(schema, parseJson(text, file), `${file} was left as it is: `);

  return registrations.flatMap(({ event, matcher: ourMatcher }) =>
    (settings.hooks?.[event] ?? []).flatMap(({ hooks = [], matcher }, groupIndex, all) =>
      hooks.flatMap(({ command }, index) => {
        const ours = readCommand(command, client);
        if (!ours) return [];
        return {
          ...ours,
          event,
          isManaged: ours.isManaged && (matcher || undefined) === ourMatcher,
          path: ['hooks', event, groupIndex, 'hooks', index],
          isAloneInGroup: hooks.length === 1,
          isInLastGroup: groupIndex === all.length - 1,
        };
      }),
    ),
  );
}

/** A script has one command for all its events. */
function hooksInScript(text: string, client: ClientName): OurHook[] {
  const ours = readCommand(parse(text.match(/^const COMMAND =\s+(".*");/m)?.[1] ?? ''), client);
  if (!ours) return [];
  const alone = { isManaged: isOurScript(text), path: [], isAloneInGroup: true, isInLastGroup: true };
  return CLIENTS[client].settings.registrations.map(({ event }) => ({ ...ours, ...alone, event }));
}

function readCommand(
  command: unknown,
  client: ClientName,
): Pick<OurHook, 'command' | 'program' | 'isManaged'> | undefined {
  if (typeof command !== 'string') return undefined;
  const ours = new RegExp(`^(.*watcher(?:\\.js)?['"]?) hook run --client ${client}\\b(.*)`, 's');
  const [, program, rest = ''] = command.match(ours) ?? [];
  if (!program) return undefined;
  const isManaged = /^( --wired)?( \|\| true)?$/.test(rest) && !/[;&|]/.test(program.replace(/'[^']*'/g, ''));
  return { command, program, isManaged };
}

/** `|| true`, because a launcher that has gone missing would block every prompt in Gemini. */
export function hookCommand(program: string, client: ClientName, wakes?: true): string {
  return `${program} hook run --client ${client} --wired${wakes ? '' : ' || true'}`;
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
  const { registrations, script } = CLIENTS[client].settings;
  if (script) {
    if (text !== '' && !isOurScript(text))
      throw new WatcherError(
        'bad_input',
        `${file} is your own and was left as it is; rename it and try again`,
      );
    const renewed = scriptFor(hookCommand(program, client), script);
    return renewed === text.replaceAll('\r\n', '\n') ? text : renewed;
  }
  return registrations.reduce((edited, { event, matcher, timeout, wakes }) => {
    const command = hookCommand(program, client, wakes);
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
  if (CLIENTS[client].settings.script) return '';
  const path = last.isAloneInGroup ? last.path.slice(0, -2) : last.path;
  return withoutOurHooks(removeAt(text, path), client, file);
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

// Some clients have no hooks, but load scripts. Ours calls `hook run` with the payloads that Claude Code would send.

const HEADER =
  '// `watcher hook install` wrote this file, and replaces it. To make it your own, delete this line.';

/** `body` is the client's own part. It has `call(event, session, folder, fields)`, which returns the news, if any. */
function scriptFor(command: string, body: string): string {
  return `${HEADER}
import { spawnSync } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};

/** It never fails. It blocks, because a client may end its turn without waiting for us. */
function call(hook_event_name, session_id, cwd, fields) {
  try {
    const input = JSON.stringify({ hook_event_name, session_id, cwd, ...fields });
    const options = { cwd, input, encoding: 'utf8', timeout: ${HOOK_SECONDS * 1000} };
    const { reason, hookSpecificOutput } = JSON.parse(spawnSync('sh', ['-c', COMMAND], options).stdout);
    return reason ?? hookSpecificOutput.additionalContext;
  } catch {
    return undefined;
  }
}
${body}`;
}

function isOurScript(text: string): boolean {
  return text.startsWith(HEADER);
}
