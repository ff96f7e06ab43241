import type {
  Draft,
  EarlierWorker,
  EmptyScope,
  EventOf,
  HostReport,
  Leftover,
  Observation,
  RecordedProcess,
  Turn,
  Usage,
  Waiting,
  Work,
  WorkerRun,
} from '../ledger/events.js';
import type { CloseStatus, FailureKind } from '../ledger/vocabulary.js';

/** What the dispatcher said of a task. It carries over from one attempt to the next. */
export interface Assignment {
  readonly agent?: string;
  readonly team?: string;
  /** The session that dispatched it, as `CLIENT/ID`. */
  readonly owner?: string;
  readonly branch?: string;
  /** What the branch is to be merged into. It makes this a branch task. */
  readonly base?: string;
  /** Where the base stood when the work was handed out. */
  readonly baseTips?: readonly string[];
  /** Where its branch stood then. */
  readonly firstTip?: string;
  /** The main checkout of its repository. */
  readonly repo?: string;
  readonly protect?: readonly string[];
  readonly only?: readonly string[];
  readonly title?: string;
  readonly titleKey?: string;
  readonly series?: string;
  readonly parent?: string;
  /** As it was when the parent was named. */
  readonly parentSeries?: string;
  /** The title that the parent's series was named after. */
  readonly parentTitle?: DatedTitle;
  readonly diagnosis?: EventOf<'diagnose'>['diagnosis'];
  readonly expect: readonly string[];
  readonly deadlineMs?: number;
  /** If unset, the task is on whichever machine has its files. */
  readonly host?: string;
  /** Of its last `run`, in any attempt. */
  readonly runId?: string;
  readonly dir?: string;
  readonly worktree?: string;
  /** The dispatcher's check. One with no `host`, as after an import, is never run. */
  readonly check?: Check;
  /** Who made it a branch task, and so vouches for running the project's check on it. */
  readonly origin?: Omit<Check, 'command'>;
}

/** A title, and the time of its dispatch, which tells whether a date in it is the day's. */
export interface DatedTitle {
  readonly title: string;
  readonly at: string;
}

export interface Check {
  readonly command: string;
  readonly host?: string;
  readonly seal?: string;
}

export interface Closure {
  readonly status: CloseStatus;
  readonly at: string;
  /** Set if it amends an earlier close. */
  readonly firstAt?: string;
  readonly kind?: FailureKind;
  readonly cause?: string;
  readonly note?: string;
  readonly verified: boolean;
  readonly source?: EmptyScope;
  readonly diagnosis?: string;
}

export interface Answer {
  readonly question: string;
  readonly text: string;
  readonly at: string;
}

export interface Receipt {
  readonly command: string;
  readonly exitCode: number;
  readonly okExits: readonly number[];
}

export type Question = Readonly<Pick<EventOf<'ask'>, 'text' | 'asker' | 'in_terminal' | 'transcript' | 'at'>>;

/** One numbered try at a task. It outlasts its worker when rejected work is sent back. */
export interface Attempt {
  readonly number: number;
  readonly dispatchedAt: string;
  /** The `seq` at which it began. */
  readonly startSeq: number;
  /** Where its branch stood then. */
  readonly branchTip?: string;
  /** Where it stands, or stood, in the line of waiters. */
  readonly turn?: Turn;
  readonly earlierWorker?: EarlierWorker;
  readonly leftovers: readonly Leftover[];
  /** The agent session whose subagent works on it. */
  readonly session?: string;
  /** Where `run` started the worker, if that was not in `dir`. */
  readonly ranIn?: string;
  readonly logPath?: string;
  /** The last receipt of each command, in order. */
  readonly receipts: readonly Receipt[];
  /** When the latest was recorded. */
  readonly receiptAt?: string;
  /** Of all its runs. */
  readonly usage?: Usage;
  /** When the ledger first learnt that its worker had ended: from a crash, a verdict or a close. */
  readonly endedAt?: string;
  /** Git has shown its accepted branch merged or deleted. */
  readonly branchSettled?: boolean;
}

/** Whoever has the task now, and what has been seen of their work. */
export interface Worker {
  /** When it was given the task: at the dispatch, after the set-up, or to mend it. */
  readonly since: string;
  /** Why there is nobody yet: the ledger wrote the task for itself, or it was reopened with no launch. */
  readonly vacancy?: 'to_do' | 'reopened';
  /** It is held back until the breakers admit it. */
  readonly waiting?: Waiting;
  readonly dueAtMs?: number;
  /** While its worktree is being set up: when that runs out of time. */
  readonly setupUntilMs?: number;
  readonly process?: RecordedProcess;
  readonly supervisor?: RecordedProcess;
  /** Its `run` has the gate judge it, so nothing is delivered until that has had its last word. */
  readonly verifies?: boolean;
  /** It has ended, and the check of its work waits for its turn or runs. */
  readonly check?: 'waits' | 'runs';
  /** The interactive session that it is, as `CLIENT/ID`. */
  readonly session?: string;
  /** The id of its session, if it is an agent client under `run`. */
  readonly clientSession?: string;
  /** What its output showed, if it is an agent client and has ended. */
  readonly output?: WorkerRun;
  /** What it has asked, and has had no answer to. */
  readonly question?: Question;
  /** The latest, oldest first. More than one is kept, as several of its processes may ask in turn. */
  readonly answers?: readonly Answer[];
  /** When a question of its own was last answered or withdrawn. */
  readonly answeredAt?: string;
  /** The last observation in the ledger; once closed, the one made at the close. */
  readonly seen?: Observation;
  readonly bulletin?: HostReport;
  /** `retry` has passed over its result. */
  readonly isDeclined?: boolean;
}

/** The attempt's latest verdict. */
export interface Review
  extends Pick<EventOf<'verdict'>, 'verdict' | 'basis' | 'reasons' | 'cautions' | 'trial' | 'at'> {
  /** The task was closed already, and its branch had changed. */
  readonly isAfterClose: boolean;
  /** The owner has accepted it, although it needed review. */
  readonly isApproved?: boolean;
  /** The commit of its branch that was judged. */
  readonly tip?: string;
  readonly markerAt?: string;
  /** The agent whose report was judged. The task may have gone to another since. */
  readonly agent?: string;
  /** The attempt had been sent back before. */
  readonly isOfMending: boolean;
  /** A worker has had the task back since. */
  readonly sentBack: boolean;
  /** The reason codes of all the attempt's adverse verdicts, once for each delivery. */
  readonly rejections: readonly string[];
}

/** A task in its current attempt. A new attempt keeps what stands above `attempt`, and has new parts for the rest. */
export interface Task {
  readonly id: string;
  /** The series that its attempts count for, whether given or worked out. */
  readonly series: string;
  readonly assignment: Assignment;
  /** The last that the ledger has of its branch. */
  readonly work?: Work;

  readonly attempt: Attempt;
  readonly worker: Worker;
  readonly review?: Review;
  readonly closure?: Closure;
  /** What `land` last did with it, since its last verdict. */
  readonly landing?: Draft<EventOf<'land' | 'leave'>>;
}

/** The fields by which an event names the task's current attempt. */
export function ofAttempt(
  { id, attempt }: Task,
  at: string,
): { at: string; task_id: string; attempt: number } {
  return { at, task_id: id, attempt: attempt.number };
}
