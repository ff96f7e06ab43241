import { nameKey } from '../input/names.js';
import type { Config } from './config.js';

/** The part of the config that can differ between the repositories of a workspace. */
export type RepoSettings = Pick<Config, 'gate' | 'worktree'>;

/** A repository goes by the end of its path: its folder's name, with the folders above it if need be. */
export function isRepoNamed(path: string, name: string): boolean {
  return nameKey(`/${path}`).endsWith(nameKey(`/${name.replace(/\/+$/, '')}`));
}

/** The key of `repos` for the main checkout at `path`. Of two that fit, the longer is the more exact. */
export function repoKeyOf({ repos }: Config, path: string): string | undefined {
  return Object.keys(repos)
    .filter((name) => isRepoNamed(path, name))
    .sort((a, b) => b.length - a.length)[0];
}

/** `repo` is the absolute path of a main checkout. What `repos.NAME` gives replaces the workspace's value, key by key. */
export function settingsOf(config: Config, repo: string | undefined): RepoSettings {
  const key = repo && repoKeyOf(config, repo);
  const own = key ? config.repos[key] : undefined;
  if (!own) return config;
  return { gate: { ...config.gate, ...own.gate }, worktree: { ...config.worktree, ...own.worktree } };
}
