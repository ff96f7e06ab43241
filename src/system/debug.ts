export function isDebugging(): boolean {
  return !['', '0', 'false'].includes(process.env.WATCHER_DEBUG ?? '');
}

/** With WATCHER_DEBUG=1, prints an error's stack. For errors that are passed over, or reported in one line. */
export function debug(doing: string, error: unknown): void {
  if (!isDebugging()) return;
  // The stack alone, because an error's other fields may hold an address with its password.
  console.error(`watcher: debug: ${doing}: ${error instanceof Error ? error.stack : String(error)}`);
}

/** For work whose failure must not stop the caller. The result is then undefined, and `debug` has the error. */
export function despiteFailure<Result>(doing: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    debug(doing, error);
    return undefined;
  }
}

/** For work whose failure is an ordinary answer, and not even worth a line of `debug`. */
export function orUndefined<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
