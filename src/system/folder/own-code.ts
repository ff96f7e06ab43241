import { delimiter, dirname, join } from 'node:path';
import { isTestFile } from '../../domain/testing/test-files.js';
import type { Git } from '../git/git.js';

const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.py|setup\.cfg)$/;

/** The variables that make a check see the code in its own checkout of a commit, and no shared build or editable install. */
export function ownCodeEnv(git: Git, commit: string): (folder: string) => Record<string, string> {
  const tracked = git.names('ls-tree', '-r', '--name-only', '--full-tree', '-z', commit);
  const roots = tracked
    .filter((path) => PYTHON_PROJECT.test(path) && !isTestFile(path))
    .flatMap((path) => [dirname(path), join(dirname(path), 'src')])
    // The modules of a package would hide the standard library's.
    .filter((root) => !tracked.includes(join(root, '__init__.py')));
  return (folder) => {
    const path = [...new Set(roots.map((root) => join(folder, root))), process.env.PYTHONPATH];
    return {
      CARGO_TARGET_DIR: join(folder, 'target'),
      ...(roots.length > 0 && { PYTHONPATH: path.filter(Boolean).join(delimiter) }),
    };
  };
}
