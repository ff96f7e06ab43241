import { basename, dirname } from 'node:path';
import { findCheckout } from '../../system/git/checkout.js';

/** How a hook's command can name its project: as shell text, and the folder that this text stands for. */
export interface Place {
  readonly inShell: string;
  folder(projectDir: string): string | undefined;
}

/** For a client that finds a project's hooks only when it is started in the top folder. */
export const WHERE_STARTED: Place = { inShell: '"$(pwd)"', folder: (projectDir) => projectDir };

/** For a client that runs hooks in whichever subfolder it was started in. */
export const TOP_OF_CHECKOUT: Place = {
  inShell: '"$(git rev-parse --show-toplevel)"',
  folder: (projectDir) => findCheckout(projectDir)?.root,
};

/** A new worktree has no node_modules of its own. */
export const MAIN_CHECKOUT: Place = {
  inShell: '"$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null)"/..',
  folder(projectDir) {
    const checkout = findCheckout(projectDir);
    // Of a submodule or a bare repository, the git folder is not inside the main checkout.
    return checkout && basename(checkout.commonDir) === '.git' ? dirname(checkout.commonDir) : undefined;
  },
};
