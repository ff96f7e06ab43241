import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { admit as decide } from '../../domain/admission/admit.js';
import type { Admission } from '../../domain/admission/answer.js';
import type { Budget } from '../../domain/admission/caps.js';
import { budgetsOf } from '../../domain/admission/caps.js';
import { statesOnDisk } from '../../domain/admission/subject-states.js';
import { seriesOfTitle } from '../../domain/attempts/series-of-title.js';
import * as field from '../../domain/input/fields.js';
import { requireTask } from '../../domain/state/state.js';
import { seriesFrom } from '../../domain/tasks/series.js';
import { gitFields } from '../branch/git-fields.js';
import type { Context } from '../context.js';
import { warningsOf } from '../warnings.js';

export interface AdmitRequest {
  agent: string;
  /** The series is the first of these that names one, as in `record`. */
  series?: string;
  parent?: string;
  title?: string;
  /** Where the work would be done. One title in two repositories is two series. */
  dir?: string;
  /** The time at which the rules are applied. */
  at?: string | Date;
}

export interface AdmitReport extends Admission {
  /** Those that the work would count against. */
  budgets: Budget[];
  warnings: string[];
}

const requestSchema = z.strictObject(
  {
    agent: field.requiredName,
    series: field.name,
    parent: z.optional(field.taskId),
    title: field.title,
    dir: z.optional(field.path),
    at: field.moment,
  },
  field.expecting('an object with an agent'),
);

export async function admit(context: Context, request: AdmitRequest): Promise<AdmitReport> {
  const {
    agent,
    series,
    parent,
    title,
    dir,
    at = context.env.now(),
  } = field.validate(requestSchema, request);
  const nowMs = Date.parse(at);
  const { repo } = gitFields(context, {}, resolve(context.options.cwd, dir ?? '.'));
  const admission = await context.view((state) => {
    const parentSeries = parent && requireTask(state, parent).series;
    const titleKey = title && seriesOfTitle(state, { title, at, repo }, context.env.host);
    const work = { agent, title, series: seriesFrom({ series, parentSeries, titleKey }) };
    const states = statesOnDisk(state, context.env, nowMs);
    return { ...decide(work, states, context.env), budgets: budgetsOf(agent, states, context.env) };
  });
  return { ...admission, warnings: warningsOf(context) };
}
