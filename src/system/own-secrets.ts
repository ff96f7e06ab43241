import { secretsOf } from './secrets/secrets-of.js';

export function withoutPartsOfOwnSecrets(text: string): string {
  return secretsOf({ cwd: process.cwd() }).mask(text);
}
