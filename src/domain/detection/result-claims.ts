import { type Fields, fieldsOf, labelOf, type Part } from '../report/labels.js';
import type { Task } from '../tasks/task.js';
import { isExpectedArtifact } from '../tasks/task-files.js';
import { isBranchTask } from '../tasks/work.js';

// What a result says at a glance. The gate's parser is too heavy for a status.

const LOOKED_AT_CHARS = 50_000;
const STATUS_CHARS = 60;
const FAILED = /^(fail(ed|ure)?|error(ed)?|aborted|실패)$/;
const EVIDENCE_KEYS = ['steps', 'verification', 'source_log', 'delegated_to', 'zero_source'];
const EVIDENCE_PARTS: readonly (Part | undefined)[] = ['steps', 'verification', 'log', 'handoff', 'scope'];

/** `report` means that it offers something to judge, which a summary alone does not. */
export type ResultClaim = 'failure' | 'report' | 'half_written';

export function claimOfResult(text: string | undefined): ResultClaim | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text ?? '');
  } catch {
    if (/^\s*(\{|\[\s*[{"[])/.test(text ?? '') || text?.trim() === '') return 'half_written';
    value = text;
  }
  const fields = fieldsOf(value);
  if (fields.success === false || FAILED.test(statusIn(fields))) return 'failure';
  const note = typeof value === 'string' ? value : fields.result_note;
  const lines = typeof note === 'string' ? note.slice(0, LOOKED_AT_CHARS).split('\n') : [];
  const offersEvidence =
    EVIDENCE_KEYS.some((key) => [fields[key]].flat().some(Boolean)) ||
    lines.some((line) => EVIDENCE_PARTS.includes(labelOf(line.trim())?.part));
  return offersEvidence ? 'report' : undefined;
}

/** The result's `status` in plain lower-case letters, without the punctuation or emoji around it. */
export function statusIn({ status }: Fields): string {
  if (typeof status !== 'string') return '';
  const typed = status.trim().slice(0, STATUS_CHARS).normalize('NFKC').toLowerCase();
  return typed.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '');
}

/**
 * Whether the gate has anything to judge. Evidence is `owed` if the dispatcher asked for it, or the task has been judged
 * before: then its lack counts against the worker. Otherwise it may have been `offered`.
 */
export function evidenceOf(task: Task, claim?: ResultClaim): 'owed' | 'offered' | 'none' {
  const { assignment, attempt, worker, review } = task;
  if (isBranchTask(task) || assignment.check || assignment.expect.some(isExpectedArtifact) || review)
    return 'owed';
  return claim === 'report' || worker.output?.verification || attempt.receipts.length > 0
    ? 'offered'
    : 'none';
}
