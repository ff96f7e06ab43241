import { join } from 'node:path';
import type { RecordedProcess } from '../../domain/ledger/events.js';
import { LIMITS } from '../../domain/limits.js';
import { hasHappened } from '../../domain/time.js';
import { readText } from '../files/read.js';
import { stampOf, statsOf } from '../files/stamps.js';
import { stateOfProcess } from '../processes/process.js';
import { CACHE_DIR } from '../workspace/find-workspace.js';
import { callFile } from './call-files.js';

/** A call of the hook, as far as its answer can depend on it. */
export interface CallIdentity {
  /** Short, and seldom the same for two calls that differ. */
  readonly name: string;
  readonly whole: string;
}

/** That a call of the hook had no news, and what that rested on. While all of it holds, the same call has none. */
export interface QuietNote {
  readonly call: string;
  readonly session: string;
  /** Whether the call begins a turn or ends one. */
  readonly inTurn: boolean;
  readonly fromMs: number;
  readonly untilMs: number;
  readonly stamps: readonly (readonly [path: string, stamp: string])[];
  /** Heartbeats and logs. A later date only puts a stall off, so it is no change. */
  readonly signsOfLife: readonly (readonly [path: string, mtimeMs: number])[];
  readonly living: readonly RecordedProcess[];
}

export function noteFile({ name }: CallIdentity): string {
  return callFile(name, 'quiet');
}

/** The call's note, if it still holds. It throws if the note is damaged, or a file cannot be looked at. */
export function standingNote(root: string, call: CallIdentity): QuietNote | undefined {
  const text = readText(join(root, CACHE_DIR, noteFile(call)), LIMITS.settingsBytes)?.text;
  const note: QuietNote | undefined = text && JSON.parse(text);
  return note?.call === call.whole && holds(note, Date.now()) ? note : undefined;
}

function holds({ fromMs, untilMs, stamps, signsOfLife, living }: QuietNote, nowMs: number): boolean {
  return (
    fromMs <= nowMs &&
    nowMs < untilMs &&
    stamps.every(([path, stamp]) => stampOf(path) === stamp) &&
    signsOfLife.every(([path, earliestMs]) => {
      const mtimeMs = statsOf(path)?.mtimeMs ?? 0;
      return earliestMs <= mtimeMs && hasHappened(mtimeMs, nowMs);
    }) &&
    living.every((each) => stateOfProcess(each) === 'alive')
  );
}
