import * as z from 'zod/mini';
import { configSchema } from '../src/domain/config/config.js';
import { eventSchema } from '../src/domain/ledger/event-schemas.js';
import { version1Schema } from '../src/domain/ledger/version-1.js';
import { frameSchema } from '../src/store/format/line.js';

/** The content of each generated file, by its path in the project. */
export function schemaFiles(): Record<string, string> {
  const lines = [...eventSchema.def.options, ...version1Schema.def.options].map((event: z.ZodMiniObject) =>
    z
      .extend(event, frameSchema.shape)
      .check(z.describe(z.globalRegistry.get(event)?.description ?? 'A line of version 1.')),
  );
  return {
    'ledger/event.schema.json': render(
      'An event, as a line of the ledger or of `watcher log --json`',
      z.union(lines),
    ),
    'ledger/config.schema.json': render('watcher.config.json', configSchema),
  };
}

function render(title: string, schema: z.ZodMiniType): string {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return `${JSON.stringify({ $schema, title, ...rest }, null, 2)}\n`;
}
