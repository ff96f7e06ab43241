import type { Observation } from '../ledger/events.js';
import { type Fields, fieldsOf } from '../report/labels.js';
import type { Question, Task } from '../tasks/task.js';
import type { Facts } from './facts.js';
import type { FileSignals } from './file-signals.js';
import { modifiedAfter } from './leftovers.js';
import { jsonOf } from './read-marker.js';
import { statusIn } from './result-claims.js';

const QUESTION_CHARS = 4000;
const ASKING_STATUS = /^(blocked|needs[ _-]?input)$/;
/** Where a result may say what it lacks, the plainest first. */
const QUESTION_KEYS = ['question', 'questions', 'blockers', 'reason', 'message', 'summary', 'result_note'];
const ENDINGS = ['done', 'failure', 'crash'] as const;
const DELIVERIES = ['result', 'pr', 'artifacts'] as const;
const UNSAID = 'It is blocked, and does not say on what.';
/** A client is still writing its transcript as it puts up a prompt. */
const TRANSCRIPT_LAG_MS = 2000;

/** What the worker waits to be told, by its result or else by what it asked. */
export function openQuestion(task: Task, { signals }: FileSignals, facts: Facts): string | undefined {
  const { question } = task.worker;
  if (question && !isWithdrawn(question, task, signals, facts)) return question.text;
  if (!signals.has('result')) return undefined;
  const result = signals.get('result');
  return result ? questionInResult(fieldsOf(jsonOf(result))) : task.worker.seen?.question;
}

/** A question outranks every marker: the attempt has neither delivered nor failed. */
export function asAsking(seen: Observation, question: string, isAtWork: boolean): Observation {
  const { signals, marker_at } = seen;
  const hasEnded = !isAtWork || ENDINGS.some((end) => signals.includes(end));
  const status_detected = hasEnded ? 'ready_for_adjudication' : 'pending';
  return {
    status_detected,
    crash: false,
    deliverable_ok: false,
    stalled: false,
    signals,
    marker_at,
    question,
  };
}

/** Whether the worker stands waiting, in `ask` or at a prompt. One that cannot be seen from here is taken to. */
export function isAwaitingAnswer({ worker: { question } }: Task, { asker, process }: Facts): boolean {
  const waits = question?.in_terminal === true || (question?.asker !== undefined && asker !== 'gone');
  return waits && process !== 'gone';
}

export function asQuestion(text: string): string {
  return text.trim().slice(0, QUESTION_CHARS);
}

function questionInResult(fields: Fields): string | undefined {
  if (!ASKING_STATUS.test(statusIn(fields))) return undefined;
  const texts = QUESTION_KEYS.map((key) => [fields[key]].flat().filter((each) => typeof each === 'string'));
  return texts.map((lines) => asQuestion(lines.join('\n'))).find(Boolean) ?? UNSAID;
}

/** A worker that stood waiting, and has gone on without its answer, no longer asks. */
function isWithdrawn(question: Question, task: Task, signals: FileSignals['signals'], facts: Facts): boolean {
  if (question.in_terminal) {
    const hasGoneOn = (facts.transcriptMs ?? 0) > Date.parse(question.at) + TRANSCRIPT_LAG_MS;
    return hasGoneOn || facts.process === 'gone' || ENDINGS.some((end) => signals.has(end));
  }
  if (!question.asker) return false;
  // `run` leaves a done marker for any worker that exits 0.
  const deliveries = [
    ...DELIVERIES.map((each) => signals.get(each)),
    task.worker.supervisor ? undefined : signals.get('done'),
  ];
  const hasCommitted = facts.asker === 'gone' && (facts.branch?.work?.committed_at ?? '') > question.at;
  return hasCommitted || deliveries.some((file) => file && modifiedAfter(file, question.at));
}
