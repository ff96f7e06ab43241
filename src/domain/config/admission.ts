import * as z from 'zod/mini';
import { anObject, expecting, positiveDuration, requiredName, wholeNumber } from '../input/fields.js';
import { nameKey } from '../input/names.js';
import { LIMITS } from '../limits.js';
import { section, setting, withoutDefaults } from './setting.js';

const count = wholeNumber(1, LIMITS.breakerStrikes);
const WAIT = 'How long after the last of them the first probe is let in.';

const thresholds = {
  agent_infra: section({
    strikes: setting(count, 2, 'How many failures or crashes, with no success between, hold an agent.'),
    window: setting(positiveDuration, '45m', 'Within how long they must fall.'),
    wait: setting(positiveDuration, '10m', WAIT),
  }),
  agent_evidence: section({
    strikes: setting(count, 3, 'How many adverse verdicts, with no success between, hold an agent.'),
    window: setting(positiveDuration, '30m', 'Within how long they must fall.'),
    wait: setting(positiveDuration, '10m', WAIT),
  }),
  series_failing: section({
    strikes: setting(count, 2, 'How many strikes in a row hold a series.'),
    wait: setting(positiveDuration, '1h', WAIT),
    max_wait: setting(positiveDuration, '24h', 'How far failed probes may double that wait.'),
  }),
  series_zero_source: section({
    closes: setting(count, 2, 'How many zero_source closes in a row hold a series.'),
    apart: setting(
      positiveDuration,
      '6h',
      'How far apart they must be, unless they are on different UTC days.',
    ),
    wait: setting(positiveDuration, '7d', WAIT),
    fresh: setting(positiveDuration, '1d', 'For how long a new file in the scope releases the hold.'),
  }),
  transient_from: setting(count, 3, 'From which transient failure in a row each counts against its agent.'),
  probe_hold: setting(positiveDuration, '10m', "How long an agent's probe may hold the other dispatches."),
};

type Thresholds = z.output<z.ZodMiniObject<typeof thresholds>>;
export type Caps = z.output<z.ZodMiniObject<typeof caps>>;
type Exceptions = { [Key in keyof Thresholds]?: Partial<Thresholds[Key]> } & Caps;

const AN_AMOUNT = expecting('an amount of dollars above zero, such as 25');

/** Unlike the thresholds, those for all agents are not each agent's defaults: they count all work together. */
const caps = {
  max_running: z.optional(wholeNumber(1)).check(z.describe('How many tasks may be running at once.')),
  max_cost_usd: z
    .optional(z.number(AN_AMOUNT).check(z.positive(AN_AMOUNT)))
    .check(z.describe('New work is refused once the known cost of the last 24 hours reaches this.')),
};

const agents = z
  .record(
    z.string(),
    z.lazy(() => z.extend(withoutDefaults(thresholds), caps) as z.ZodMiniType<Exceptions>),
    anObject,
  )
  .check(
    z.refine(
      (given) => new Set(Object.keys(given).map(nameKey)).size === Object.keys(given).length,
      'two names differ only in letter case, and so are one agent; keep one',
    ),
  );

const fallback = z
  .object(
    {
      from: requiredName,
      to: requiredName,
      series: z
        .optional(z.array(requiredName, expecting('a list of series keys, in which * stands for any text')))
        .check(
          z.describe('Series keys or titles, in which * stands for any text. Without it, every series.'),
        ),
    },
    anObject,
  )
  .check(
    z.refine(({ from, to }) => nameKey(from) !== nameKey(to), {
      path: ['to'],
      error: 'is the same agent as "from"; name another, or leave the fallback out',
    }),
  );

export const admissionSettings = {
  breakers: section({
    ...thresholds,
    ...caps,
    agents: setting(agents, {}, 'Thresholds and caps for single agents, by name.'),
  }),
  fallbacks: setting(
    z.array(fallback, expecting('a list such as [{"from":"a","to":"b"}]')),
    [],
    'Which agent may be offered while another is held.',
  ),
  diagnosis_agent: setting(requiredName, 'guardian', 'Who is to find out why a source is empty.'),
};
