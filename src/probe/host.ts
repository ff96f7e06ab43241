import { hostname } from 'node:os';

export function thisHost(): string {
  return process.env.WATCHER_HOST || hostname();
}
