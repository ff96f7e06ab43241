import { hasCode, messageOf } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { debug } from '../../system/debug.js';
import type { Context } from '../context.js';
import { notRecorded, recordOrKeep } from './best-effort.js';
import { type RecordReport, recordWith } from './dispatch.js';
import { type RecordRequest, recordCommand, recordRequestSchema } from './record-request.js';

export async function record(context: Context, request: RecordRequest): Promise<RecordReport> {
  if (request?.best_effort === true) {
    return recordOrKeep(context, request).catch((error: unknown) => {
      if (hasCode(error, 'not_admitted')) throw error;
      debug('recording', error);
      return notRecorded(messageOf(error));
    });
  }
  const fields = field.validate(recordRequestSchema, request);
  await context.outbox.tryToDeliver();
  return recordWith(context, await recordCommand(context, fields), fields.if_admitted, {});
}
