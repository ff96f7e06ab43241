import { oneLine, shorten, withoutTags } from '../../views/text.js';
import { newsOf, resultOf } from '../../views/wording.js';
import type { ChangeNotice } from '../tasks/statuses.js';

/** What an `--exec` command is told of a change. Each text is one line, and empty if there is none. */
export function execEnv(notice: ChangeNotice, workspace: string): Record<string, string> {
  const line = (text: string | null): string => oneLine(text ?? '');
  return {
    WATCHER_TASK_ID: notice.task_id,
    WATCHER_WORKSPACE: workspace,
    WATCHER_CHANGE: notice.type === 'judged' ? 'verdict' : notice.question === null ? 'state' : 'question',
    WATCHER_STATUS: notice.status_detected,
    WATCHER_STATE: notice.state,
    WATCHER_TITLE: line(notice.title),
    WATCHER_SUMMARY: line(notice.summary),
    WATCHER_CAUSE: line(notice.cause),
    WATCHER_QUESTION: line(notice.question),
    WATCHER_VERDICT: line(notice.verdict_outdated ? null : notice.verdict),
    WATCHER_MESSAGE: messageOf(notice),
  };
}

/** In a chat or on a desktop, a worker's `<!channel>` or `<a href>` must stay text. */
function messageOf(notice: ChangeNotice): string {
  const title = shorten(oneLine(notice.title ?? ''), 80);
  const parts = [`${notice.task_id} ${newsOf(notice)}`, title, resultOf(notice)];
  return withoutTags(parts.filter(Boolean).join(': '));
}
