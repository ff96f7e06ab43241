import { existsSync } from 'node:fs';
import { hasCode, messageOf, WatcherError } from '../../domain/errors.js';
import { type Copy, copiesOf, updateCopy } from '../../store/jsonl/copies.js';
import { syncPath } from '../../store/jsonl/jsonl-store.js';
import { despiteFailure } from '../../system/debug.js';
import { lostLocalFiles } from '../../system/workspace/copy-folder.js';
import { prepareWorkspace } from '../../system/workspace/prepare-workspace.js';
import type { Workspace } from '../../system/workspace/workspace.js';

/** What the workspace has lost, and the copy folder in `.git` still has. */
interface Losses {
  readonly ledgers: readonly Copy[];
  readonly localFiles: ReturnType<typeof lostLocalFiles>;
}

/** Makes a missing copy at once, as after an upgrade or a late `git init`: `git clean` may come before a write. */
export function startCopy(workspace: Workspace): void {
  const { databaseUrl, ledgerPath, copyDir } = workspace;
  if (copyDir === undefined || databaseUrl !== undefined || existsSync(copyDir) || !existsSync(ledgerPath))
    return;
  despiteFailure("starting the ledger's copy", () => {
    prepareWorkspace(workspace);
    syncPath(ledgerPath, (fd) => updateCopy(fd, copyDir));
  });
}

/** Adds any loss to an "unknown task" error, which alone would have the caller record the task again. */
export function withLossNamed(error: unknown, workspace: Workspace, program: string): unknown {
  const [loss] = hasCode(error, 'unknown_task') ? lossWarnings(lossesOf(workspace), program) : [];
  return loss ? new WatcherError('unknown_task', `${messageOf(error)}. But ${loss}`) : error;
}

export function lossesOf(workspace: Workspace): Losses {
  const { databaseUrl, ledgerPath, copyDir } = workspace;
  // `doctor` names a folder that cannot be read.
  const losses = despiteFailure('comparing the ledger with its copy', () => {
    const copies = copyDir === undefined || databaseUrl !== undefined ? [] : copiesOf(ledgerPath, copyDir);
    return { ledgers: copies.filter(({ state }) => state === 'lost'), localFiles: lostLocalFiles(workspace) };
  });
  return losses ?? { ledgers: [], localFiles: [] };
}

/** It does not mention `--repair`, with which an agent would end the warning and leave the loss. */
export function lossWarnings({ ledgers, localFiles }: Losses, program: string): string[] {
  if (ledgers.length + localFiles.length === 0) return [];
  const loss =
    ledgers.length > 0
      ? 'the ledger has lost events: it was deleted, cut short or replaced'
      : 'files of ledger/.local are lost: they were deleted';
  return [
    `${loss}, perhaps by \`git clean\` or \`git stash -a\`, which take the markers too; \`${program} doctor --restore\` brings them back from the copy in .git`,
  ];
}
