import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const RELEASES = ['db6744d', '13d1408'];

export function releasedFile(release: string, name: string) {
  const bytes = readFileSync(`test/fixtures/releases/${release}/${name}`);
  return String(name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
}

/** The ledger in the pieces that were appended, so that each prefix is one that a reader could have met. */
export const appendsOf = (ledger: string) => ledger.split(/(?<="write":"[\w-]+","crc":"\w+"\}\n)/);

/**
 * Each value of a report by its path, such as `tasks.t1.group`. A list has its length under its own path, or the names
 * of its items in their order. Of warnings only the number is kept, since their wording is free to change.
 */
export function fieldsOf(value: unknown, path: string, fields: Record<string, unknown> = {}) {
  if (value === null || typeof value !== 'object') return Object.assign(fields, { [path]: value });
  if (!Array.isArray(value)) {
    for (const [key, inner] of Object.entries(value)) fieldsOf(inner, `${path}.${key}`, fields);
    return fields;
  }
  const ids = value.map((item) => item?.task_id ?? item?.series ?? item?.agent);
  const hasIds = ids.length > 0 && ids.every(Boolean) && new Set(ids).size === ids.length;
  fields[path] = hasIds ? ids.join(' ') : value.length;
  if (!path.endsWith('.warnings'))
    for (const [index, item] of value.entries())
      fieldsOf(item, `${path}.${hasIds ? ids[index] : index}`, fields);
  return fields;
}

/** What `status --all` and `stats` give, with the workspace's path as `$WORKSPACE`. */
export async function reportsOf(watcher) {
  const reports = JSON.stringify([await watcher.status({ all: true }), await watcher.stats()]);
  const [status, stats] = JSON.parse(reports.replaceAll(watcher.workspace, '$WORKSPACE'));
  return fieldsOf(stats, 'stats', fieldsOf(status, 'status'));
}
