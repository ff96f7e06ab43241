export function isDebugging(): boolean {
  return !['', '0', 'false'].includes(process.env.WATCHER_DEBUG ?? '');
}

/** With WATCHER_DEBUG=1, prints an error's stack. For errors that are passed over, or reported in one line. */
export function debug(doing: string, error: unknown): void {
  if (!isDebugging()) return;
  // The stack alone, because an error's other fields may hold an address with its password.
  console.error(`watcher: debug: ${doing}: ${error instanceof Error ? error.stack : String(error)}`);
}
