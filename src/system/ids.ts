import { createHash, randomBytes } from 'node:crypto';

/** 96 bits that stand for a text, fit for an id or a file name. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}

/** 96 random bits, in the same form. */
export function randomId(): string {
  return randomBytes(12).toString('base64url');
}
