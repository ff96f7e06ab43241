import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readReport } from '../../src/domain/report/read-report.js';

test('the reader never throws', () => {
  const piece = fc.constantFrom(
    ...'\n|\n\n|## |- |> |```|`|"|\'|\\|(|)|[|]|{|:| → |exit 1|$(|${|<<|*|Summary|Steps|Artifacts|검증|근거파일|위임|zero_source_query|zero_source_scope|zero_source_latest|a.md|grep x|2026-02-30| '.split(
      '|',
    ),
    '|',
    '\n|a|b|\n|-|-|\n',
  );
  const keys = fc.constantFrom(
    'summary',
    'steps',
    'artifacts',
    'verification',
    'source_log',
    'zero_source',
    'result_note',
    'command',
    'path',
    'latest',
    'window',
    'scope',
  );
  const input = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join('')),
    fc.anything({ key: keys, maxDepth: 4 }).map((value) => JSON.stringify(value) ?? ''),
  );
  fc.assert(
    fc.property(input, (text) => {
      const read = readReport(text);
      expect('problem' in read || Array.isArray(read.steps)).toBe(true);
    }),
    { numRuns: 3000 },
  );
});
