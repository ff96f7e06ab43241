/**
 * Git sets some of these for its hooks. Passed on, they would turn every git that we start, and a worker's or a check's,
 * to the caller's repository. They are those of `git rev-parse --local-env-vars`, less the user's `GIT_CONFIG_*`.
 */
const CALLERS_REPOSITORY = new Set([
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG',
  'GIT_DIR',
  'GIT_GRAFT_FILE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_INTERNAL_SUPER_PREFIX',
  'GIT_NO_REPLACE_OBJECTS',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_REPLACE_REF_BASE',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
  // That list lacks these two, which a server's hooks get.
  'GIT_NAMESPACE',
  'GIT_QUARANTINE_PATH',
]);

/** What a program that we start inherits of our environment. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !CALLERS_REPOSITORY.has(name)));
}
