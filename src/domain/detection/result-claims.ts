import { fieldsOf, hasReportKeys, labelOf } from '../gate/report/labels.js';

const LOOKED_AT_CHARS = 50_000;
const FAILED = /^(fail(ed|ure)?|error(ed)?|aborted|실패)$/i;

/** What a result says at a glance, which decides the command to offer. The gate's parser is too heavy for a status. */
export function claimOfResult(text: string | undefined): 'failure' | 'report' | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text ?? '');
  } catch {
    value = text;
  }
  const fields = fieldsOf(value);
  if (fields.success === false || (typeof fields.status === 'string' && FAILED.test(fields.status)))
    return 'failure';
  const note = typeof value === 'string' ? value : fields.result_note;
  const lines = typeof note === 'string' ? note.slice(0, LOOKED_AT_CHARS).split('\n') : [];
  return hasReportKeys(fields) || lines.some((line) => labelOf(line.trim())) ? 'report' : undefined;
}
