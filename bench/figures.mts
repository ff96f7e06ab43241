import { cpus } from 'node:os';

export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export function rounded(value: number): number {
  return Number(value.toFixed(1));
}

export function machine(): string {
  return `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;
}

export function target(name: string, met: boolean): void {
  console.log(`Target, ${name}: ${met ? 'met' : 'MISSED'}`);
  if (!met) process.exitCode = 1;
}
