import * as z from 'zod/mini';
import { withKoreanFix } from '../../domain/gate/rules/korean-fixes.js';
import { LANGUAGES, type Language } from '../../domain/gate/template.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import { type VerdictReport, verdictReport } from '../../views/verdict-report.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';
import { investigate } from './investigate.js';
import { givenReport, type ReportOptions, reportFields } from './report-source.js';

export interface VerifyOptions extends ReportOptions {
  /** The language of the remedies. */
  lang?: Language;
}

export interface VerifyReport extends VerdictReport {
  warnings: string[];
}

const optionsSchema = z.strictObject({ ...reportFields, lang: z.optional(field.wordOf(LANGUAGES)) });

export async function verify(
  context: Context,
  id: string,
  options: VerifyOptions = {},
): Promise<VerifyReport> {
  const taskId = field.validate(field.taskId, id);
  const { signal, lang, ...source } = field.validate(optionsSchema, options);
  const task = await context.view((state) => requireTask(state, taskId));
  const judgement = await investigate(context, task, {
    given: givenReport(context, source),
    signal,
    recheck: true,
  });
  const reasons = lang === 'ko' ? judgement.reasons.map(withKoreanFix) : judgement.reasons;
  return { ...verdictReport({ ...judgement, reasons }), warnings: warningsOf(context) };
}
