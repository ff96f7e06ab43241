import { writeSync } from 'node:fs';

/** Returns the rest, for a stream: that waits for a pipe that is full, and reports any other trouble. */
export function writeWhatFits(fd: number, bytes: Buffer): Buffer {
  try {
    return bytes.subarray(writeSync(fd, bytes));
  } catch {
    return bytes;
  }
}
