import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { ErrorCode } from '../index.js';
import {
  currentScreen,
  outputStream,
  printJson,
  printLines,
  type Screen,
  warn,
} from './terminal/terminal.js';

export const EXIT_NO = 1;
/** A fault in this program: EX_SOFTWARE of sysexits.h, so that it cannot pass for an answer. */
export const EXIT_INTERNAL = 70;

export const EXIT_CODES: Record<ErrorCode, number> = {
  bad_input: 2,
  bad_config: 2,
  unknown_task: 2,
  marker_conflict: 3,
  already_closed: 3,
  already_running: 3,
  still_at_work: 3,
  needs_retry: 3,
  gate_refused: 3,
  task_changed: 3,
  other_host: 3,
  not_admitted: 3,
  store_unavailable: 4,
  git_unavailable: 4,
  newer_format: 4,
  timed_out: 124,
};

/** Prints the report as JSON or as `describe` words it, and its warnings on standard error. */
export function printReport<Report extends { warnings: string[] }>(
  { json }: { json: boolean },
  report: Report,
  describe: (report: Report, screen: Screen) => string[],
): void {
  if (json) printJson(report);
  else printLines(describe(report, currentScreen()));
  report.warnings.forEach(warn);
}

/** Prints items as they come, at the pace of whoever reads them. */
export async function printStream<Item>(
  { json }: { json: boolean },
  items: AsyncIterable<Item>,
  describe: (item: Item) => string,
): Promise<void> {
  const output: Writable = json ? (await import('ndjson')).default.stringify() : outputStream();
  if (json) output.pipe(outputStream());
  for await (const item of items) {
    if (!output.write(json ? item : `${describe(item)}\n`)) await once(output, 'drain');
  }
}
