import { writeFileSync } from 'node:fs';
import { schemaFiles } from './schemas.mjs';

for (const [path, content] of Object.entries(schemaFiles())) writeFileSync(path, content);
