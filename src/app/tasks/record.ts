import { causeOf, hasCode, isStoresFault, messageOf, WatcherError } from '../../domain/errors.js';
import * as field from '../../domain/input/fields.js';
import { isoTime } from '../../domain/time.js';
import { debug } from '../../system/debug.js';
import { randomId } from '../../system/ids.js';
import type { Context } from '../context.js';
import type { KeptRecord } from '../ledger/outbox.js';
import { type RecordReport, recordWith } from './dispatch.js';
import { type RecordRequest, recordCommand, recordRequestSchema } from './record-request.js';
import type { WriteReport } from './write-report.js';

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

// Each leaves room, within the promised 2 s, for the process to start and for the write itself.
const BEST_EFFORT_LOCK_MS = 900;
const BEST_EFFORT_READ_MS = 1100;
const BEST_EFFORT_SERVER_MS = 1300;

export function notRecorded(cause: string): WriteReport {
  return { events: [], tasks: [], warnings: [`not recorded: ${cause}`] };
}

/** `record --best-effort`: within 2 s, the record is in the ledger or in the outbox. */
async function recordOrKeep(context: Context, request: RecordRequest): Promise<RecordReport> {
  const startMs = Date.now();
  const fields = field.validate(recordRequestSchema, request);
  // With a key from the start, a write that seemed to fail but has counted is not made again.
  const command = { ...(await recordCommand(context, fields)), key: fields.key ?? randomId() };
  const options = { lockTimeoutMs: BEST_EFFORT_LOCK_MS, untilMs: startMs + BEST_EFFORT_READ_MS };
  const recording = context.outbox
    .deliver(options)
    .then(() => recordWith(context, command, fields.if_admitted, options));
  try {
    return await (context.store.shared ? inTime(recording, context.store.location) : recording);
  } catch (error) {
    if (!isStoresFault(error)) throw error;
    return keep(context, { ...command, at: command.at ?? isoTime(startMs) }, error.message);
  }
}

function keep(
  { outbox, env: { host } }: Context,
  command: KeptRecord['command'],
  cause: string,
): RecordReport {
  try {
    if (host.signsTasks) host.rememberName();
    const file = outbox.keep({ ...command, made_on: host.signsTasks ? host.name() : undefined });
    return { ...notRecorded(`${cause}. It is kept in ${file}, and a later command delivers it`), kept: true };
  } catch (error) {
    return notRecorded(`${cause}. Nor could it be kept on disk: ${causeOf(error)}`);
  }
}

/** Stops waiting for a silent server. The write goes on, and its key keeps it from counting twice. */
function inTime<Result>(work: Promise<Result>, location: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new WatcherError('store_unavailable', `the ledger ${location} did not answer in time`));
    const timer = setTimeout(giveUp, BEST_EFFORT_SERVER_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
