import { causeOf, isStoresFault, WatcherError } from '../../domain/errors.js';
import { decideRecord, isOvertaken } from '../../domain/tasks/decide-attempt.js';
import { plural } from '../../views/text.js';
import type { Context } from '../context.js';
import type { UpdateOptions } from '../ledger/ledger.js';
import { discard, type KeptRecord, keptIn } from './files.js';

/**
 * Records what was kept, oldest first, and returns warnings of what stays behind. No breaker is asked, because
 * these dispatches have happened. If the store fails it throws, so that no record overtakes an earlier one.
 */
export async function deliver(context: Context, ledger: string, options: UpdateOptions): Promise<string[]> {
  const warnings: string[] = [];
  const forOthers = new Map<string, number>();
  for (const { file, kept } of keptIn(context.workspace)) {
    if (!kept) warnings.push(`${file} cannot be read as a record; record its task again, and delete it`);
    else if (kept.ledger !== ledger) forOthers.set(kept.ledger, (forOthers.get(kept.ledger) ?? 0) + 1);
    else warnings.push(...(await deliverOne(context, file, kept, options)));
  }
  for (const [other, count] of forOthers) {
    warnings.push(
      `${context.workspace.outboxDir} holds ${plural(count, 'record')} for another ledger, ${other}; any command on that one delivers them`,
    );
  }
  return warnings;
}

async function deliverOne(
  context: Context,
  file: string,
  { command }: KeptRecord,
  options: UpdateOptions,
): Promise<string[]> {
  if (Date.now() >= (options.untilMs ?? Number.POSITIVE_INFINITY))
    throw new WatcherError('store_unavailable', 'earlier records are still being delivered');
  try {
    let isLate = false;
    await context.ledger.update((state) => {
      const drafts = decideRecord(state, command, context);
      isLate = drafts.some((draft) => isOvertaken(draft, state.task(command.task_id)));
      return isLate ? [] : drafts;
    }, options);
    discard(context.workspace, file);
    return isLate
      ? [`the kept record of "${command.task_id}" was dropped: the task has been recorded since`]
      : [];
  } catch (error) {
    if (isStoresFault(error)) throw error;
    return [`the kept record of "${command.task_id}" stays in ${file}: ${causeOf(error)}`];
  }
}
