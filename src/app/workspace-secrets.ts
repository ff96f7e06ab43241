import { resolve } from 'node:path';
import type { Secrets } from '../domain/secrets/secrets.js';
import type { Assignment, Task } from '../domain/tasks/task.js';
import { remember, secretsOf } from '../system/secrets/secrets-of.js';

interface Request {
  readonly title?: string;
  readonly dir?: string;
  readonly check?: string;
}

/** Says which secrets to keep out of what a workspace stores and shows. */
export class WorkspaceSecrets {
  readonly #place: { readonly workspace: string; readonly cwd: string };

  constructor(workspace: string, cwd: string) {
    this.#place = { workspace, cwd };
  }

  /** With a task, those of its folders too. `more` are further folders, in the form that the ledger stores. */
  of(task?: Task, more: readonly string[] = []): Secrets {
    const {
      title: _title,
      titleKey: _key,
      parentTitle: _parent,
      ...names
    }: Partial<Assignment> = task?.assignment ?? {};
    const otherFolders = [names.dir, names.worktree, names.repo, task?.attempt.ranIn, ...more].flatMap(
      (folder) => (folder === undefined ? [] : resolve(this.#place.workspace, folder)),
    );
    return secretsOf({ ...this.#place, otherFolders, names: [task?.id, names] });
  }

  /**
   * A dispatch as it may be stored. Its title is masked now, before a series is named after it. Its other fields are
   * ids, paths and commands, so a secret in one of them is refused.
   */
  screen<Fields extends Request>(fields: Fields, command: readonly string[] = []): Fields {
    const { title, ...names } = fields;
    const { workspace, cwd } = this.#place;
    const work = { ...this.#place, command, otherFolders: [resolve(cwd, fields.dir ?? '.')] };
    const secrets = secretsOf(work);
    secrets.assertNoneIn(names);
    secretsOf({ ...work, command: ['sh', '-c', fields.check ?? ''] }).assertNoneIn({ check: fields.check });
    remember(workspace, secrets);
    return title === undefined ? fields : { ...fields, title: secrets.mask(title) };
  }
}
