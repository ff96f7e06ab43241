import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { LIMITS } from '../../domain/limits.js';
import { readReport } from '../../domain/report/read-report.js';
import type { NoReport, Report } from '../../domain/report/report.js';
import { readText } from '../../system/files/read.js';
import type { Context } from '../context.js';

export interface ReportOptions {
  /** A note, or a report as an object or as JSON, in place of the attempt's `result.json`. */
  report?: string | object;
  /** The same, from a file. */
  report_path?: string;
  /** Ends the dispatcher's check, and rejects the call. */
  signal?: AbortSignal;
}

export interface NamedReport {
  readonly reportName: string;
  readonly report: Report | NoReport;
  /** As the worker wrote it. */
  readonly text?: string;
}

export const reportFields = {
  report: z.optional(
    z.custom<string | object>(
      (value) => typeof value === 'string' || Object(value) === value,
      field.expecting('a note or an object'),
    ),
  ),
  report_path: z.optional(field.path),
  signal: field.abortSignal,
};

export function givenReport(
  context: Context,
  { report, report_path }: ReportOptions,
): NamedReport | undefined {
  if (report !== undefined) {
    if (report_path !== undefined)
      throw new WatcherError('bad_input', 'give report or report_path, not both');
    const text = typeof report === 'string' ? report : JSON.stringify(report);
    return { reportName: 'the report', report: readReport(text), text };
  }
  if (report_path === undefined) return undefined;
  const named = reportInFile(report_path, resolve(context.options.cwd, report_path));
  if (!named) throw new WatcherError('bad_input', `the report ${report_path} does not exist; check the path`);
  return named;
}

export function reportInFile(reportName: string, path: string): NamedReport | undefined {
  const content = readText(path, LIMITS.reportBytes);
  if (!content) return undefined;
  return {
    reportName,
    text: content.text,
    report: content.text === undefined ? content : readReport(content.text, /\.json$/i.test(reportName)),
  };
}
