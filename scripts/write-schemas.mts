import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pluginFiles } from './plugin.mjs';
import { schemaFiles } from './schemas.mjs';

for (const [path, content] of Object.entries({ ...schemaFiles(), ...pluginFiles() })) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
