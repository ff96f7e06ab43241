import * as z from 'zod/mini';
import { admit as decide } from '../../domain/admission/admit.js';
import type { Admission } from '../../domain/admission/answer.js';
import { lookingAt, SubjectStates } from '../../domain/admission/subject-states.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/ledger/state.js';
import { keyOfTitle, seriesFrom } from '../../domain/tasks/series.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';

export interface AdmitRequest {
  agent: string;
  /** The series is the first of these that names one, as in `record`. */
  series?: string;
  parent?: string;
  title?: string;
  /** The time at which the rules are applied. */
  at?: string | Date;
}

export interface AdmitReport extends Admission {
  warnings: string[];
}

const requestSchema = z.strictObject(
  {
    agent: field.requiredName,
    series: field.name,
    parent: z.optional(field.taskId),
    title: field.title,
    at: field.moment,
  },
  field.expecting('an object with an agent'),
);

export async function admit(context: Context, request: AdmitRequest): Promise<AdmitReport> {
  const { agent, series, parent, title, at = context.env.now() } = field.validate(requestSchema, request);
  const nowMs = Date.parse(at);
  const admission = await context.view((state) => {
    const parentSeries = parent && requireTask(state, parent).series;
    return decide(
      { agent, title, series: seriesFrom({ series, parentSeries, titleKey: title && keyOfTitle(title) }) },
      new SubjectStates(state, lookingAt(context.env, nowMs), nowMs),
      context.env,
    );
  });
  return { ...admission, warnings: warningsOf(context) };
}
