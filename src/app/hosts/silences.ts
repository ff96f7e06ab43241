import { type SilentHost, silenceWarning, silentHosts } from '../../views/silent-hosts.js';
import type { TaskStatus } from '../../views/task-status.js';
import type { Context } from '../context.js';

/** Of the hosts that these tasks are on. */
export async function silencesOf(
  { store, workspace }: Context,
  tasks: readonly TaskStatus[],
): Promise<{ hosts: SilentHost[]; warnings: string[] }> {
  if (!store.shared || !tasks.some(({ remote, open }) => remote && open)) return { hosts: [], warnings: [] };
  const silences = await store.shared.silences();
  const nowMs = Date.now();
  const hosts = silentHosts(tasks, silences, workspace.config.host_silent_after, nowMs);
  return { hosts, warnings: hosts.map((host) => silenceWarning(host, nowMs)) };
}
