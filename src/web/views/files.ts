import type { StatusReport } from '../../index.js';
import { eventsOfAttempt, taskIn } from './one-task.js';

export interface TaskFile {
  readonly role: 'read this' | 'log' | 'left over' | 'judged' | 'expected';
  /** Relative to the workspace if inside it. */
  readonly path: string;
  readonly sha256?: string;
}

/** Each path once, in the role that says most about it. */
export function filesOf(report: StatusReport, workspace: string): TaskFile[] {
  const task = taskIn(report);
  const judged = eventsOfAttempt(report).findLast((event) => event.type === 'verdict')?.artifacts ?? [];
  const roles: [TaskFile['role'], (string | null)[]][] = [
    ['read this', [task.read_path]],
    ['log', [task.log_path, task.check_log_path]],
    ['left over', task.stale_paths],
    ['judged', judged.map(({ path }) => path)],
    ['expected', task.expected_result_paths],
  ];
  const files = new Map<string, TaskFile>();
  for (const [role, paths] of roles) {
    for (const given of paths.flatMap((path) => path ?? [])) {
      const path = given.startsWith(`${workspace}/`) ? given.slice(workspace.length + 1) : given;
      const sha256 = judged.find((artifact) => artifact.path === path)?.sha256;
      if (!files.has(path)) files.set(path, { role, path, sha256 });
    }
  }
  return [...files.values()];
}
