import { cpus } from 'node:os';

/** `EVENTS=100000 npm run bench` gives a quicker look. */
export const LONG_HISTORY = { events: Number(process.env.EVENTS ?? 1_000_000), open: 100 };

export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export function rounded(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}

export function machine(): string {
  return `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;
}

export function target(name: string, met: boolean): void {
  console.log(`Target, ${name}: ${met ? 'met' : 'MISSED'}`);
  if (!met) process.exitCode = 1;
}
