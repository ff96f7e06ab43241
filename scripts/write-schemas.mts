import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { commandsPage } from './commands-page.mjs';
import { pluginFiles } from './plugin.mjs';
import { schemaFiles } from './schemas.mjs';

for (const [path, content] of Object.entries({ ...schemaFiles(), ...pluginFiles(), ...commandsPage() })) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
