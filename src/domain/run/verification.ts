/** The worker's last test run, or with no tests its last build or lint. */
export interface Verification {
  readonly command: string;
  readonly kind: 'test' | 'build';
  readonly result: 'green' | 'red' | 'unknown';
  /** The line of its output that tells the result, or why that is unknown. */
  readonly detail?: string;
}

/** A command that a client ran for the worker. */
export interface CommandRun {
  readonly command: string;
  readonly exitCode?: number;
  /** For a client that tells only whether the command failed. */
  readonly isError?: boolean;
  readonly output: string;
}

const TEST = /^(npm (run )?test|node --test|pytest|go test|cargo test|make test)\b[^|;]*$/;

/** Folds a worker's commands, in their order, into its verification. */
export function verificationAfter(
  earlier: Verification | undefined,
  { command, exitCode, isError }: CommandRun,
): Verification | undefined {
  if (!TEST.test(command)) return earlier;
  const failed = exitCode === undefined ? isError : exitCode !== 0;
  if (failed === undefined) return { command, kind: 'test', result: 'unknown' };
  return { command, kind: 'test', result: failed ? 'red' : 'green' };
}
