import { whyNotUtf8 } from '../../input/unreadable.js';
import type { CitedLog } from '../../report/report.js';
import { comparable } from '../../report/words.js';
import { FILE_CLOCK_TICK_MS } from '../../time.js';
import type { ArtifactFinding, Findings, Found, LogFinding } from '../findings.js';

// Judges the artifacts and logs that the gate looked for.

export type Soundness = 'sound' | 'deleted' | 'missing' | 'empty' | 'stale' | 'not_deleted' | 'outside';

export function attemptStartMs({ task }: Pick<Findings, 'task'>): number {
  return Date.parse(task.attempt.dispatchedAt) - FILE_CLOCK_TICK_MS;
}

export function isOld(file: Found, findings: Findings): boolean {
  return file.state === 'present' && file.mtimeMs < attemptStartMs(findings);
}

export function soundness(artifact: ArtifactFinding, findings: Findings): Soundness {
  if (artifact.state === 'outside') return 'outside';
  if (artifact.state === 'absent') return artifact.deleted && !artifact.problem ? 'deleted' : 'missing';
  if (artifact.deleted) return 'not_deleted';
  // An expected file was fingerprinted at the dispatch, which says more than its date.
  if (artifact.expected ? findings.staleExpected.includes(artifact.path) : isOld(artifact, findings))
    return 'stale';
  return artifact.size > 0 ? 'sound' : 'empty';
}

/** Why the cited line or quote is not in the log; undefined if it is. */
export function quoteMismatch({ cited, text, unread, path }: LogFinding): string | undefined {
  if (cited.line === undefined && cited.quote === undefined) return undefined;
  if (text === undefined) return `${path} ${unread}, so it cannot be quoted`;
  const mismatch = whyNotFound(text, path, cited);
  const notText = mismatch && whyNotUtf8(text);
  return notText ? `${path} ${notText} to be quoted` : mismatch;
}

function whyNotFound(text: string, path: string, { line, quote }: CitedLog): string | undefined {
  const lines = text.replace(/\r?\n$/, '').split('\n');
  if (line !== undefined && (line < 1 || line > lines.length)) return `${path} has no line ${line}`;
  if (quote === undefined) return undefined;
  const place =
    line === undefined ? text : lines.slice(line - 1, line - 1 + quote.split('\n').length).join('\n');
  return holds(place, quote)
    ? undefined
    : `"${quote.slice(0, 200)}" is not in ${path}${line === undefined ? '' : `:${line}`}`;
}

/** "Passed: 5" is not in "Passed: 50". */
function holds(text: string, quote: string): boolean {
  const [all, part] = [comparable(text), comparable(quote.replaceAll('\\"', '"'))];
  const splitsNumber = (at: number): boolean => at > 0 && /^\d\d$/.test(all.slice(at - 1, at + 1));
  for (let at = all.indexOf(part); at !== -1; at = all.indexOf(part, at + 1)) {
    if (!splitsNumber(at) && !splitsNumber(at + part.length)) return true;
  }
  return false;
}

/** An older file may be cited as a source. It may not stand in for what this attempt's steps wrote. */
export function isStaleLog(
  log: LogFinding,
  steps: readonly { command: string }[],
  findings: Findings,
): boolean {
  if (!isOld(log, findings)) return false;
  if (log.cited.quote === undefined || quoteMismatch(log)) return true;
  const name = comparable(log.path.slice(log.path.lastIndexOf('/') + 1));
  const mentions = steps
    .map(({ command }) => comparable(command))
    .filter((command) => command.includes(name));
  if (mentions.length === 0) return steps.length > 0 && /\.log$|(^|\/)logs?\//i.test(log.path);
  return mentions.some((command) =>
    /(>|\btee( -a)? |--?(log|out)[\w-]*[ =]|-o ) ?\S*$/.test(
      command.slice(0, command.lastIndexOf(name)).slice(-300),
    ),
  );
}
