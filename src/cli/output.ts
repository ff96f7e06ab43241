import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { Invocation } from './invocation.js';
import {
  currentScreen,
  outputStream,
  printJson,
  printLines,
  type Screen,
  warn,
} from './terminal/terminal.js';

/** Prints the report as JSON or as `describe` words it, and its warnings on standard error. */
export function printReport<Report extends { warnings: string[] }>(
  { json }: Pick<Invocation, 'json'>,
  report: Report,
  describe: (report: Report, screen: Screen) => string[],
): void {
  if (json) printJson(report);
  else printLines(describe(report, currentScreen()));
  report.warnings.forEach(warn);
}

/** Prints items as they come, at the pace of whoever reads them. */
export async function printStream<Item>(
  { json }: Invocation,
  items: AsyncIterable<Item>,
  describe: (item: Item) => string,
): Promise<void> {
  const output: Writable = json ? (await import('ndjson')).default.stringify() : outputStream();
  if (json) output.pipe(outputStream());
  for await (const item of items) {
    if (!output.write(json ? item : `${describe(item)}\n`)) await once(output, 'drain');
  }
}
