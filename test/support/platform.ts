import { onTestFinished } from 'vitest';

/** Until the test ends, the product takes the paths that it would on this system. The kernel stays what it is. */
export function pretendPlatform(name: NodeJS.Platform) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value: name });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
}
