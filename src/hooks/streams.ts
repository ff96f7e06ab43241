import { writeWhatFits } from '../system/files/write.js';

/** Clients write the payload at once. One that does not must not hold up the session. */
const INPUT_TIMEOUT_MS = 3000;
const STDOUT = 1;

/** By events, because each of the handier ways loads code that takes milliseconds. */
export function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => process.stdin.destroy(new Error('no payload came')), INPUT_TIMEOUT_MS);
    process.stdin
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('error', reject)
      .on('end', () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    timer.unref();
  });
}

export function writeOutput(line: string): void {
  const rest = writeWhatFits(STDOUT, Buffer.from(`${line}\n`));
  if (rest.length > 0) process.stdout.on('error', ignore).write(rest);
}

export function writeError(line: string): void {
  process.stderr.on('error', ignore).write(`${line}\n`);
}

/** The client has stopped listening. */
function ignore(): void {}
