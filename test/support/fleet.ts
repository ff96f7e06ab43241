import { sandbox } from './sandbox.js';

export const HOUR = 60;
export const DAY = 24 * HOUR;

/** A workspace whose times are given in minutes from a noon, 30 days ago. */
export async function fleet(config?: object) {
  const box = sandbox();
  if (config) box.write('watcher.config.json', JSON.stringify(config));
  const watcher = await box.open();
  const start = new Date(Date.now() - 30 * DAY * 60_000).setHours(12, 0, 0, 0);
  const at = (minutes: number) => new Date(start + minutes * 60_000);
  const record = (task_id: string, minutes: number, fields = {}) =>
    watcher.record({ task_id, at: at(minutes), ...fields });
  const close = (id: string, minutes: number, status: string, fields = {}) =>
    watcher.close(id, { status, at: at(minutes), override: 'a test', ...fields });
  /** A task that is dispatched and closed in the same minute. */
  const ended = async (id: string, minutes: number, status: string, { kind, ...fields } = {}) => {
    await record(id, minutes, fields);
    return close(id, minutes, status, { kind });
  };
  return {
    ...box,
    watcher,
    at,
    record,
    close,
    ended,
    failed: (id: string, minutes: number, fields = {}) => ended(id, minutes, 'failure', fields),
    envelope: (id: string, minutes: number, content = {}) =>
      box.marker(`${id}.failure-envelope.json`, JSON.stringify(content), at(minutes)),
    /** "admitted", "probe", or each rule that refuses with the minute at which it says to try again. */
    async answer(minutes: number, request = {}) {
      const { admitted, probe, blocks } = await watcher.admit({ agent: 'new', at: at(minutes), ...request });
      if (admitted) return probe ? 'probe' : 'admitted';
      return blocks
        .map(({ rule, retry_at }) => `${rule} ${Math.round((Date.parse(retry_at) - start) / 60_000)}`)
        .join(', ');
    },
  };
}
