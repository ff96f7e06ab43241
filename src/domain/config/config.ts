import * as z from 'zod/mini';
import { hasCode, WatcherError } from '../errors.js';
import {
  anObject,
  boolean,
  expecting,
  globs,
  path,
  paths,
  positiveDuration,
  shellCommand,
  validate,
  wholeNumber,
} from '../input/fields.js';
import { about } from '../input/schema-tools.js';
import { whyNotJson } from '../input/unreadable.js';
import { LIMITS } from '../limits.js';
import { admissionSettings } from './admission.js';
import { DEFAULT_LEDGER_PATH, JSONL } from './names.js';
import { section, setting, storeAddress, withoutDefaults } from './setting.js';

const briefing = section({
  max_bytes: setting(
    wholeNumber(LIMITS.minBriefingBytes, LIMITS.hookBriefingBytes),
    4000,
    'The size of a briefing, in UTF-8 bytes.',
  ),
});

const watch = section({
  exec_timeout: setting(positiveDuration, '30s', 'How long one run of an --exec command may take.'),
  exec_tries: setting(wholeNumber(1, 10), 3, 'How often a failing --exec command is run for one change.'),
});

const hooks = section({
  subagents: setting(boolean, true, "Whether a client's own subagents are recorded as tasks."),
});

const gate = section({
  required: setting(boolean, false, 'Whether every successful close needs an accepted verdict.'),
  roots: setting(paths, [], 'Further folders in which the gate may read evidence.'),
  check: about('The check of each branch task. Its own --check adds to this.', z.optional(shellCommand)),
  protect: setting(globs, [], 'Paths that no branch task may change.'),
  tests: setting(globs, [], "Further paths that are tests or the runner's settings."),
  parallel: setting(wholeNumber(1, 1000), 1, 'How many checks of one repository run at once on a host.'),
  check_timeout: setting(positiveDuration, '5m', "How long a dispatcher's check may take."),
  allowed_checks: setting(
    z.array(shellCommand, expecting('a list of commands')),
    [],
    'The checks that run here although another host recorded them, word for word; "*" allows all.',
  ),
});

const commandOrNone = z.optional(
  z
    .string(expecting('a shell command'))
    .check(z.refine((text) => !text.includes('\0'), expecting('a shell command'))),
);

const worktree = section({
  setup: about(
    'Run in each new worktree and check folder. The default is what its lock file calls for, and "" runs nothing.',
    commandOrNone,
  ),
  teardown: about('Run in such a folder before it is removed.', commandOrNone),
  timeout: setting(positiveDuration, '15m', 'How long a set-up or a teardown may take.'),
});

type OfRepo = { gate?: Partial<z.output<typeof gate>>; worktree?: Partial<z.output<typeof worktree>> };
const repos = z.record(z.string(), withoutDefaults({ gate, worktree }) as z.ZodMiniType<OfRepo>, anObject);

const routines = z.record(
  z.string(),
  z.object(
    { every: about('How long after its last dispatch it is overdue.', positiveDuration) },
    expecting('an object such as {"every":"25h"}'),
  ),
  anObject,
);

export const configSchema = z.object(
  {
    $schema: z.optional(z.string(expecting('text'))),
    store: setting(storeAddress, JSONL, 'Where the events live: "jsonl", or a postgres:// address.'),
    ledger_path: setting(path, DEFAULT_LEDGER_PATH, 'The ledger file, relative to the workspace.'),
    events_dir: setting(
      path,
      'ledger/events',
      'Where workers leave their markers, relative to the workspace.',
    ),
    worktrees_dir: about(
      'Where --worktree makes its folders, relative to the workspace. The default is REPO.worktrees, beside the checkout.',
      z.optional(path),
    ),
    stall_after: setting(positiveDuration, '4h', 'How long a task with no deadline may stay silent.'),
    host_silent_after: setting(positiveDuration, '30s', "How long another host's `watch` may go unheard."),
    routines: setting(routines, {}, 'The work that is expected regularly, by its series or its title.'),
    briefing,
    watch,
    hooks,
    gate,
    worktree,
    repos: setting(repos, {}, "What differs for one repository, by its folder's name."),
    ...admissionSettings,
  },
  anObject,
);

/** Durations are in milliseconds here. */
export type Config = z.infer<typeof configSchema>;

export interface ParsedConfig {
  readonly config: Config;
  readonly configWarnings: readonly string[];
  /** Set if the breakers' settings are invalid. `config` then has their defaults, so that `record` still works. */
  readonly policyError?: WatcherError;
}

/** An empty file is a valid config: it marks a folder as the workspace. */
export function parseConfig(text: string, file: string): ParsedConfig {
  let given: unknown;
  try {
    given = JSON.parse(text.trim() || '{}');
  } catch (error) {
    // V8 quotes the text around the mistake, which may be a part of the store's password.
    const why = whyNotJson(text, error);
    const shown = /postgres/i.test(text) ? why.replace(/, (\.\.\.)?".*\)$/s, ')') : why;
    throw new WatcherError('bad_config', `${file} ${shown}; correct it or delete it`);
  }
  try {
    return checked(given, file);
  } catch (error) {
    if (!hasCode(error, 'bad_config')) throw error;
    const others = Object.entries(Object(given)).filter(([key]) => !Object.hasOwn(admissionSettings, key));
    if (others.length === Object.keys(Object(given)).length) throw error;
    return { ...checked(Object.fromEntries(others), file), policyError: error };
  }
}

export function policyOf({ config, policyError }: ParsedConfig): Policy {
  if (policyError) throw policyError;
  return config;
}

function checked(given: unknown, file: string): ParsedConfig {
  const config = validate(configSchema, given, `${file}: `, 'bad_config');
  const configWarnings = unknownKeys(Object(given), config).map(
    (key) => `${file}: unknown key "${key}" is ignored`,
  );
  return { config, configWarnings };
}

function unknownKeys(given: Record<string, unknown>, kept: Record<string, unknown>): string[] {
  return Object.keys(given).flatMap((key) => {
    if (!Object.hasOwn(kept, key)) return key;
    if (typeof kept[key] !== 'object') return [];
    return unknownKeys(Object(given[key]), Object(kept[key])).map((inner) => `${key}.${inner}`);
  });
}

/** The part of the config that admission reads. */
export type Policy = Pick<Config, 'breakers' | 'fallbacks' | 'diagnosis_agent'>;
