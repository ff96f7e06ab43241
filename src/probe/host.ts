import { hostname } from 'node:os';

export function hostInEnvironment(): string | undefined {
  return process.env.WATCHER_HOST?.trim() || undefined;
}

export function thisHost(): string {
  return hostInEnvironment() ?? hostname();
}
