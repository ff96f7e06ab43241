import { commandLikeness } from './commands.js';
import { daysIn, latestIn, queryIn, windowIn } from './empty-source.js';
import { artifactsIn, logIn } from './files.js';
import { type Fields, fieldsOf, hasReportKeys } from './labels.js';
import { handoffIn, isListedStep } from './note.js';
import type { CitedLog, ClaimedArtifact, EmptySource, Report, Run } from './report.js';
import { readRunLine } from './run-line.js';
import { beginsWithNothing, isDeletionWord, plainText } from './words.js';

// Models write "0" for 0, one item for a list, and a note's line for an object. Each is taken as it was meant.

function listOf(value: unknown): unknown[] {
  return (Array.isArray(value) ? value : [value]).filter((item) => item !== undefined && item !== null);
}

function textOf(value: unknown): string | undefined {
  const parts = listOf(value).filter((item) => typeof item === 'string' || typeof item === 'number');
  return parts.length > 0 ? plainText(parts.join('\n')).trim() : undefined;
}

function integerOf(value: unknown): number | undefined {
  const text = textOf(value) ?? '';
  return /^-?\d{1,10}$/.test(text) ? Number(text) : undefined;
}

export function reportOfJson(json: Fields): Report {
  const summary = textOf(json.summary) || undefined;
  const [steps, verification] = [runsOf(json.steps), runsOf(json.verification)];
  return {
    labelled: hasReportKeys(json),
    structured: hasReportKeys(json),
    summary,
    steps: steps.runs.filter(isListedStep),
    failureImpact: textOf(json.failure_impact) || undefined,
    artifacts: listOf(json.artifacts).flatMap(itemsOf).flatMap(artifactsOf),
    verification: verification.runs,
    verificationProse: verification.prose.join(' ').trim() || undefined,
    logs: listOf(json.source_log).flatMap((item) => logOf(item) ?? []),
    nextAction: textOf(json.next_action)?.split('\n', 1)[0],
    handoff: handoffIn(textOf(json.delegated_to) ?? ''),
    emptySource: json.zero_source ? emptySourceOf(fieldsOf(json.zero_source)) : undefined,
    claims: [summary ?? '', ...steps.prose, ...verification.prose],
  };
}

function runsOf(value: unknown): { runs: Run[]; prose: string[] } {
  const items = listOf(value).map((item) => {
    if (typeof item === 'string') return readRunLine(plainText(item));
    const fields = fieldsOf(item);
    const words = Array.isArray(fields.command)
      ? fields.command.map(textOf).join(' ')
      : textOf(fields.command ?? fields.cmd);
    const command = words?.replace(/^`(.*)`$/s, '$1') ?? '';
    const exitCode = integerOf(
      fields.exit_code ?? fields.exit ?? fields.rc ?? fields.returncode ?? fields.return_code,
    );
    const run = {
      command: command || 'a step with no command',
      exitCode,
      output: fields.passed === false ? 'failed' : textOf(fields.output ?? fields.result) || undefined,
    };
    return {
      runs: command || exitCode ? [run] : [],
      prose: commandLikeness(command) === 'no' ? command : '',
    };
  });
  return { runs: items.flatMap(({ runs }) => runs), prose: items.map(({ prose }) => prose) };
}

/** `{"report": "out/a.md", "chart": "out/b.png"}` is a list with names. */
function itemsOf(item: unknown): unknown[] {
  const fields = fieldsOf(item);
  return typeof item === 'string' || fields.path || fields.file
    ? [item]
    : Object.values(fields)
        .flat()
        .filter((value) => /[./]/.test(textOf(value) ?? ''));
}

/** In JSON the whole string may be the name, whatever it looks like. */
function artifactsOf(item: unknown): ClaimedArtifact[] {
  const fields = fieldsOf(item);
  const text = textOf(typeof item === 'string' ? item : (fields.path ?? fields.file)) ?? '';
  const deleted = fields.deleted === true || isDeletionWord(textOf(fields.status ?? fields.action) ?? '');
  const found = artifactsIn(text);
  if (found.length === 0 && /^[가-힣]+$/.test(text) && !beginsWithNothing(text))
    return [{ path: text, spellings: [], deleted }];
  return found.map((artifact, index) => ({
    ...artifact,
    spellings: index === 0 ? [text, ...artifact.spellings] : artifact.spellings,
    deleted: deleted || artifact.deleted,
  }));
}

function logOf(item: unknown): CitedLog | undefined {
  if (typeof item === 'string') return logIn(plainText(item));
  const fields = fieldsOf(item);
  const path = textOf(fields.path)?.replace(/^`(.*)`$/, '$1');
  return path
    ? { path, spellings: [], line: integerOf(fields.line), quote: textOf(fields.quote) || undefined }
    : undefined;
}

function emptySourceOf(fields: Fields): EmptySource {
  const [window, latest] = [fieldsOf(fields.window), fieldsOf(fields.latest)];
  const query = queryIn(textOf(fields.query) ?? '');
  const item = latestIn(textOf(latest.path ?? fields.latest) ?? '');
  return {
    scope: listOf(fields.scope)
      .map(textOf)
      .flatMap((path) => (path ? { path, spellings: [] } : [])),
    pattern: textOf(fields.pattern) || undefined,
    query: query.query,
    count: integerOf(fields.count) ?? query.count,
    window: windowIn(textOf(fields.window) ?? textOf([window.from, window.to]) ?? ''),
    latest:
      typeof item === 'object' && latest.path ? { ...item, day: daysIn(textOf(latest.date) ?? '')[0] } : item,
  };
}
