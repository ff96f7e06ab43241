import { isPresent } from '../../domain/detection/facts.js';
import { isLeftover } from '../../domain/detection/leftovers.js';
import { closingQuestion } from '../../domain/run/closing-question.js';
import type { Task } from '../../domain/tasks/task.js';
import { hasNewCommits, isBranchTask } from '../../domain/tasks/work.js';
import type { Context } from '../context.js';

/**
 * What a client asks by its last message. After work, a question is only an offer of more, and where nothing is owed
 * the message may be the work.
 */
export async function questionAtClose(
  context: Context,
  task: Task,
  message: string | undefined,
): Promise<string | undefined> {
  if (!message) return undefined;
  // An `ask` that its client cut short is still unanswered, whatever the client then says.
  const question = (task.worker.question?.asker && task.worker.question.text) ?? closingQuestion(message);
  if (question === undefined) return undefined;
  const facts = context.env.factsOf(task);
  const artifacts = facts.files.filter(({ role }) => role === 'artifact');
  const isOwing = isBranchTask(task) || artifacts.length > 0 || task.worker.question?.asker !== undefined;
  const hasArtifact = artifacts.some(
    (file) => isPresent(file) && file.size > 0 && !isLeftover(task, file, facts),
  );
  if (!isOwing || hasArtifact || hasNewCommits(task, facts.branch?.work)) return undefined;
  const isDirty =
    isBranchTask(task) && (await import('../branch/inspect.js')).countUncommitted(context, task);
  return isDirty ? undefined : question;
}
