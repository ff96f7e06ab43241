import { LIMITS } from '../limits.js';

/** Host names ignore letter case. */
export function hostKey(host: string): string {
  return host.toLowerCase();
}

export function isSameHost(one: string, other: string): boolean {
  return hostKey(one) === hostKey(other);
}

/** Agents and series are known by name in any letter case. */
export function nameKey(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

export const TASK_ID_RULE = `up to ${LIMITS.taskIdBytes} bytes of letters, digits and . _ + - @ #, not starting with . or -`;

/** An id is part of file names, so it can hold no separator and cannot pass for a flag. */
export function isTaskId(text: string): boolean {
  // Marks belong to the letters: Hindi and Thai cannot be written without them.
  return (
    new TextEncoder().encode(text).length <= LIMITS.taskIdBytes &&
    /^[\p{L}\p{Nd}_+@#][\p{L}\p{M}\p{Nd}._+@#-]*$/u.test(text)
  );
}

export function parseTaskId(text: string): string | undefined {
  const id = text.normalize('NFC');
  return isTaskId(id) ? id : undefined;
}
