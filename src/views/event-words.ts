import type { EventOf, HandOut, LedgerEvent, Leftover } from '../domain/ledger/events.js';
import { type StoredEvent, upcast } from '../domain/ledger/stored-events.js';
import { isAccepted } from '../domain/ledger/vocabulary.js';
import { wordForFiles } from './groups.js';
import { oneLine, plural, shorten } from './text.js';
import { describeChanges, waitInWords } from './wording.js';

type Words = (string | false | undefined)[];

const WORDS: { readonly [Type in LedgerEvent['type']]: (event: EventOf<Type>) => Words } = {
  dispatch: (event) => [...ofHandOut(event), ...ofLastAttempt(event)],
  amend: ofHandOut,
  send_back: (event) => [...ofHandOut(event), 'sent back to be mended'],
  admit: ofHandOut,
  reopen: (event) => [
    `attempt ${event.attempt}`,
    quoted(event.note),
    leftoverCount(event.leftovers),
    ...ofLastAttempt(event),
  ],
  retry: ({ note }) => [`a retry${note ? `: ${quoted(note)}` : ''}`],
  queue: (event) => [waitInWords(event, String)],
  diagnose: ({ agent, title }) => [agent, quoted(title)],
  check_out: ({ leftovers }) => ['its worktree was made', leftoverCount(leftovers)],
  session: ({ client, id }) => [`${client}/${id}`],
  setup: ({ command, log }) => [shorten(command, 200), `its output is in ${log}`],
  prepared: () => ['the set-up has ended'],
  launch: ({ process }) => [`process ${process.pid}`],
  join: ({ worker_session }) => [`in the session ${worker_session}`],
  prompt: ({ leftovers }) => ['a new prompt', leftoverCount(leftovers)],
  observe: ({ seen }) => [
    wordForFiles(seen),
    seen.failure?.cause,
    quoted(seen.question ?? seen.failure?.reason),
  ],
  commits: ({ work }) => [describeChanges({ ...work, uncommitted: null, conflicts: false })],
  receipt: ({ command, exit_code, duration_ms }) => [
    shorten(command, 200),
    `exit ${exit_code}`,
    `${duration_ms} ms`,
  ],
  ask: ({ text }) => [`asked ${quoted(text)}`],
  answer: ({ text }) => [`answered ${quoted(text)}`],
  withdraw: () => ['no longer asking'],
  finish: ({ worker }) => [
    `${worker.client} ran ${plural(worker.commands, 'command')}`,
    quoted(worker.summary),
  ],
  hit_limit: ({ failure }) => [failure.cause, quoted(failure.reason)],
  late_end: ({ leftovers }) => ["an earlier attempt's worker has ended", leftoverCount(leftovers)],
  submit: ({ waits }) => [waits ? 'its check waits for its turn' : 'its check runs'],
  approve: ({ tip }) => [`accepted by its owner at ${tip.slice(0, 7)}`],
  verdict: ({ verdict, basis, reasons, cautions }) => [
    verdict + (basis && isAccepted(verdict) ? ` (basis: ${basis})` : ''),
    verdict === 'done' && (basis === 'observed' || basis === 'claimed') && 'with no check',
    ...new Set(reasons.map(({ code }) => code)),
    ...cautions.map(({ code }) => `caution: ${code}`),
  ],
  close: ({ status, kind, cause, note, verified, override, seen }) => [
    status,
    kind,
    status === 'failure' && (cause ?? seen?.failure?.cause),
    quoted(note),
    verified && 'as the gate judged it',
    override && `overriding the gate: ${quoted(override)}`,
    seen && wordForFiles(seen) !== 'pending' && `its files said ${wordForFiles(seen)}`,
  ],
  land: ({ base, commit }) => [`in ${base}, as ${commit.slice(0, 12)}`],
  leave: ({ reason, message }) => [`${reason}: ${shorten(message, 200)}`],
  restack: ({ base }) => [`its base is now ${base}`],
  settle: () => ['its branch has nothing left to merge'],
  reset: ({ agent, series, note }) => [agent ? `agent ${agent}` : `series ${series}`, quoted(note)],
  repair: ({ cause, damage }) => [
    cause === 'doctor' ? 'damage acknowledged' : 'an unfinished write set aside',
    shorten(`line ${damage.map(({ line }) => line).join(', ')}`, 200),
  ],
};

/** One line for a person. */
export function describeEvent(stored: StoredEvent): string {
  const words = upcast(stored).flatMap((event) =>
    (WORDS[event.type] as (event: LedgerEvent) => Words)(event),
  );
  return oneLine(words.filter(Boolean).join(', '));
}

function ofHandOut({ attempt, agent, host, title, admission, leftovers }: HandOut): Words {
  return [
    `attempt ${attempt}`,
    agent,
    host && `on ${host}`,
    quoted(title),
    admission?.probe && 'a probe',
    admission?.override && `overriding a breaker: ${quoted(admission.override)}`,
    leftoverCount(leftovers),
  ];
}

function ofLastAttempt({ previous_outcome: seen }: EventOf<'dispatch' | 'reopen'>): Words {
  // A worker's `done` does not tell how its attempt ended: the verdict before this event does.
  const word = seen && wordForFiles(seen);
  return [word && word !== 'done' && `the last one's files said ${word}`, seen?.failure?.cause];
}

function quoted(text: string | undefined): string | undefined {
  return text && `"${shorten(text, 200)}"`;
}

/** A leftover with no size could not be checked, as on another host, and most likely does not exist. */
function leftoverCount(leftovers: readonly Leftover[] = []): string | false {
  const count = leftovers.filter(({ size }) => size !== undefined).length;
  return count > 0 && plural(count, 'left-over');
}
