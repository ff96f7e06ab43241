import type {
  EarlierWorker,
  EmptyScope,
  EventOf,
  HostReport,
  Leftover,
  Observation,
  RecordedProcess,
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
  readonly diagnosis?: EventOf<'dispatch'>['diagnosis'];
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

export interface StoredVerdict
  extends Pick<EventOf<'verdict'>, 'verdict' | 'basis' | 'reasons' | 'cautions'> {
  readonly at: string;
  /** The attempt had been sent back before. */
  readonly isOfMending: boolean;
  /** The commit of its branch that was judged. */
  readonly tip?: string;
  readonly markerAt?: string;
  /** The agent whose report was judged. The task may have gone to another since. */
  readonly agent?: string;
  /** The worker has had the task back since. */
  readonly sentBack: boolean;
}

export type Question = Readonly<NonNullable<EventOf<'observe'>['asked']> & { at: string }>;

/** A task in its current attempt. */
export interface Task {
  readonly id: string;
  readonly assignment: Assignment;
  /** The series that its attempts count for, whether given or worked out. */
  readonly series: string;
  readonly attempt: number;
  /** A to-do that the ledger wrote for itself, and that no worker has been given yet. */
  readonly unstarted?: boolean;
  /** It was reopened, and no worker has been recorded since. */
  readonly awaitsWorker?: boolean;
  /** Its worker is held back until the breakers admit it. */
  readonly waiting?: Waiting;
  readonly earlierWorker?: EarlierWorker;
  readonly dispatchedAt: string;
  /** The `seq` at which the attempt began. */
  readonly startSeq: number;

  /** When a worker was last given the task: at the dispatch, or to mend its report. */
  readonly workingSince: string;
  readonly dueAtMs?: number;
  readonly branchTip?: string;
  /** The last that the ledger has of its branch, from any attempt. */
  readonly work?: Work;
  /** Git has shown its accepted branch merged or deleted. */
  readonly branchSettled?: boolean;
  /** Where `run` started the worker, if that was not in `dir`. */
  readonly ranIn?: string;
  /** The last receipt of each command, in order. */
  readonly receipts: readonly Receipt[];
  /** When the latest was recorded. */
  readonly receiptAt?: string;
  /** What its current worker's output showed, if that is an agent client and has ended. */
  readonly worker?: WorkerRun;
  /** Of all the attempt's runs. */
  readonly usage?: Usage;
  readonly verdict?: StoredVerdict;
  /** The reason codes of all the attempt's adverse verdicts, once for each verdict. */
  readonly rejections?: readonly string[];
  readonly process?: RecordedProcess;
  readonly supervisor?: RecordedProcess;
  /** Its `run` has the gate judge it, so nothing is delivered until that has had its last word. */
  readonly runVerifies?: boolean;
  readonly logPath?: string;
  readonly session?: string;
  /** The interactive session that works on it, as `CLIENT/ID`. */
  readonly workerSession?: string;
  /** What its worker has asked, and has had no answer to. */
  readonly question?: Question;
  /** The latest that this worker was given, oldest first. An `ask` may look only after the next one has had its own. */
  readonly answers?: readonly Answer[];
  readonly leftovers: readonly Leftover[];
  /** The last observation in the ledger; once closed, the one made at the close. */
  readonly seen?: Observation;
  readonly bulletin?: HostReport;
  /** When the ledger first learnt that its worker had ended: from a crash, a verdict or a close. */
  readonly endedAt?: string;
  readonly closure?: Closure;
}
