import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { withOurHooks, withoutOurHooks } from '../../src/clients/settings/settings.js';

const own = (command: string) => ({ hooks: [{ type: 'command', command }] });

test('any settings come back to the byte, and keep all their values meanwhile', () => {
  const list = fc.array(fc.constantFrom(own('date'), { matcher: 'Bash', ...own('true') }, { hooks: [] }), {
    maxLength: 2,
  });
  const hooks = fc.dictionary(fc.constantFrom('Stop', 'SessionStart', 'PreToolUse'), list);
  const settings = fc.record(
    { model: fc.string(), hooks, env: fc.constant({ A: [] }) },
    { requiredKeys: [] },
  );
  const gaps = fc.infiniteStream(
    fc.constantFrom('', '', ' ', '\n', '\n  ', ' \n\t', ' // note\n', '/* note */'),
  );
  fc.assert(
    fc.property(settings, gaps, (value, gap) => {
      const text = JSON.stringify(value).replace(
        /"(?:\\.|[^"])*"|[{}[\],:]/g,
        (token) => token + gap.next().value,
      );
      const installed = withOurHooks(text, 'claude', 'watcher', 'file');
      const { hooks: withOurs, ...rest } = parse(installed);
      expect({ ...rest, hooks: value.hooks }).toEqual(value);
      for (const [event, groups] of Object.entries(value.hooks ?? {}))
        expect(withOurs[event].slice(0, groups.length)).toEqual(groups);
      expect(withoutOurHooks(installed, 'claude', 'file')).toBe(text);
    }),
    { numRuns: 300 },
  );
});
