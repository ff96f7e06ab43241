import * as z from 'zod/mini';
import * as field from '../../domain/input/fields.js';
import { LIMITS } from '../../domain/limits.js';
import { shortPath } from '../../system/workspace/find-workspace.js';
import { type Briefing, briefing as render } from '../../views/briefing.js';
import type { BriefingStyle } from '../../views/briefing-list.js';
import type { Context } from '../context.js';
import { ledgerWarnings } from '../warnings.js';
import { status } from './status.js';

export interface BriefingOptions {
  /** In UTF-8 bytes. The default is the config's `briefing.max_bytes`. */
  max_bytes?: number;
  /** How the reader starts this tool, if not as `watcher`. */
  program?: string;
}

const optionsSchema = z.strictObject({
  max_bytes: z.optional(field.wholeNumber(LIMITS.minBriefingBytes)),
  program: field.note,
});

export async function briefing(context: Context, options: BriefingOptions = {}): Promise<Briefing> {
  const style = briefingStyle(context, options);
  const report = await status(context);
  return maskedBriefing(
    context,
    report,
    ledgerWarnings(context, context.ledger.damage(), style.program),
    style,
  );
}

/** What was stored before a secret was known may still have it. */
export function maskedBriefing(context: Context, ...parts: Parameters<typeof render>): Briefing {
  const rendered = render(...parts);
  return rendered.text === '' ? rendered : context.secrets.of().maskAll(rendered);
}

export function briefingStyle(context: Context, options: BriefingOptions): BriefingStyle {
  const { max_bytes, program = context.options.program } = field.validate(optionsSchema, options);
  return {
    maxBytes: max_bytes ?? context.workspace.config.briefing.max_bytes,
    nowMs: Date.now(),
    workspace: context.workspace.root,
    program,
    // If the commands need `-C`, the reader is not in `cwd`, so paths stay absolute.
    shortPath: (path) =>
      context.options.program === 'watcher' ? shortPath(context.options.cwd, path) : path,
  };
}
