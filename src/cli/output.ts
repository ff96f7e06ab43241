import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { Invocation } from './invocation.js';
import { outputStream, printJson, printLines, warn } from './terminal/terminal.js';

export async function printReport<Report extends { warnings: string[] }>(
  { json }: Pick<Invocation, 'json'>,
  report: Report,
  describe: (report: Report) => string[] | Promise<string[]>,
): Promise<void> {
  if (json) printJson(report);
  else printLines(await describe(report));
  report.warnings.forEach(warn);
}

/** Prints items as they come, at the pace of whoever reads them. */
export async function printStream<Item>(
  { json }: Invocation,
  items: AsyncIterable<Item>,
  describe: (item: Item) => string,
): Promise<void> {
  const { stringify } = (await import('ndjson')).default;
  const output: Writable = json ? stringify() : outputStream();
  if (json) output.pipe(outputStream());
  for await (const item of items) {
    if (!output.write(json ? item : `${describe(item)}\n`)) await once(output, 'drain');
  }
}
