import { whyNotJson } from '../input/unreadable.js';
import { LIMITS, mebibytes } from '../limits.js';
import { reportOfJson } from './json.js';
import { fieldsOf } from './labels.js';
import { blocksOf } from './markdown.js';
import { reportOfNote } from './note.js';
import { mergeReports, type NoReport, type Report } from './report.js';
import { plainText } from './words.js';

/** A report in a fence in a `result_note` is as deep as anyone means to go. */
const MAX_WRAPPINGS = 3;

/** Parses a worker's report, JSON or a note, and never throws. `mustBeJson` is for a file whose name promises JSON. */
export function readReport(text: string, mustBeJson = false): Report | NoReport {
  if (text.length > LIMITS.reportBytes)
    return { problem: `is larger than the limit of ${mebibytes(LIMITS.reportBytes)}` };
  const report = read(text, mustBeJson, 0);
  if ('problem' in report) return report;
  const paths = report.artifacts.length + report.logs.length + (report.emptySource?.scope.length ?? 0);
  return paths > LIMITS.reportPaths
    ? { problem: `names more than ${LIMITS.reportPaths} files; name their folder instead` }
    : report;
}

function read(rawText: string, mustBeJson: boolean, wrappings: number): Report | NoReport {
  const text = rawText.trim();
  if (text === '') return { problem: 'is empty' };
  if (text.includes('\0')) return { problem: 'is binary or UTF-16, not UTF-8 text' };
  if (wrappings > MAX_WRAPPINGS) return { problem: 'is nested too deeply' };
  // A note may open with "[Summary]" or with a quotation, but with nothing else that JSON opens with.
  const looksLikeJson = mustBeJson || /^\{|^\[\s*[[{]/.test(text);
  if (!looksLikeJson && !text.startsWith('"')) return readNote(text, wrappings);

  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return looksLikeJson ? { problem: whyNotJson(text, error) } : readNote(text, wrappings);
  }
  return readValue(value, wrappings);
}

function readValue(value: unknown, wrappings: number): Report | NoReport {
  if (typeof value === 'string') return read(value, false, wrappings + 1);
  if (Array.isArray(value))
    return { problem: `is a ${Array.isArray(value[0]) ? 'nested ' : ''}JSON list, not an object or a note` };
  if (typeof value !== 'object' || value === null)
    return { problem: `is the JSON value ${value}, not an object or a note` };

  const fields = fieldsOf(value);
  const report = reportOfJson(fields);
  if (!report.labelled && nestsDeeply(value))
    return { problem: 'is nested too deeply, and has none of the keys of a report' };
  if (typeof fields.result_note !== 'string') return report;
  const note = read(fields.result_note, false, wrappings + 1);
  if ('problem' in note) return report.labelled ? report : note;
  return mergeReports(report, note);
}

function nestsDeeply(value: object): boolean {
  let level: unknown[] = [value];
  for (let depth = 0; depth < LIMITS.reportNesting && level.length > 0; depth++) {
    level = level.flatMap((item) => (typeof item === 'object' && item !== null ? Object.values(item) : []));
  }
  return level.length > 0;
}

function readNote(text: string, wrappings: number): Report | NoReport {
  const blocks = blocksOf(plainText(text));
  if (!blocks) return { problem: 'is nested too deeply' };
  const report = reportOfNote(blocks);
  if (report.labelled) return report;
  if (text.includes('\ufffd')) return { problem: 'is binary, or text that is not UTF-8' };

  // A model often puts the whole report, note or JSON, in a fence.
  const fence = blocks.findLast((block) => block.kind === 'fence');
  const fenced = fence && read(fence.lines.join('\n'), false, wrappings + 1);
  return fenced && 'labelled' in fenced && fenced.labelled ? fenced : report;
}
