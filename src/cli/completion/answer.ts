import { homedir } from 'node:os';
import type { Command } from 'commander';
import { isTaskId } from '../../domain/input/names.js';
import { openWatcher } from '../../index.js';
import { FILES, type Shell } from '../../views/completion-scripts.js';
import { oneLine } from '../../views/text.js';
import { type Suggestion, suggest } from './suggest.js';
import { typedWords } from './typed-words.js';

/** One suggestion, as each shell's script reads it. Only zsh and fish quote a word themselves. */
const FORMATS: Record<Shell, (word: string, description: string, typed: string) => string> = {
  // Only what is still missing, because bash may take the word to begin after a `=` or at an `@`.
  bash: (word, _description, typed) => (typed === '' ? word.replace(/^#/, '\\#') : word.slice(typed.length)),
  zsh: (word, description) => (description ? `${word}:${description.replaceAll('\\', '\\\\')}` : word),
  fish: (word, description) => `${word}\t${description}`,
};

/** What a completion script is told about a command line that ends at the cursor. */
export async function answerFor(program: Command, shell: Shell, line: string): Promise<string[]> {
  const typed = typedWords(line);
  const answer = await suggest(program, typed, openTasks);
  if (answer === FILES) return [FILES];
  return answer.map(({ word, description = '' }) =>
    FORMATS[shell](word, oneLine(description), typed.current),
  );
}

async function openTasks(workspace: string | undefined): Promise<Suggestion[]> {
  const watcher = await openWatcher({ workspace: workspace?.replace(/^~(?=\/|$)/, homedir) });
  const { tasks, unmerged } = await watcher.status().finally(() => watcher.dispose());
  // An id goes onto the user's command line, and whoever wrote the ledger may not have checked it.
  return [...tasks, ...unmerged]
    .filter(({ task_id }) => isTaskId(task_id))
    .map(({ task_id, title }) => ({ word: task_id, description: title ?? undefined }));
}
