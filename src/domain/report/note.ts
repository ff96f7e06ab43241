import { parseTaskId } from '../input/names.js';
import { commandKey, commandLikeness } from './commands.js';
import { latestIn, queryIn, scopeIn, windowIn } from './empty-source.js';
import { artifactsOf, logsOf } from './files.js';
import type { Part } from './labels.js';
import type { Block } from './markdown.js';
import type { EmptySource, Report, Run } from './report.js';
import { readRunLine } from './run-line.js';
import { RunReader } from './runs.js';
import { type Section, sectionsOf, textOf } from './sections.js';
import { bare, beginsWithNothing } from './words.js';

const EMPTY_SOURCE_PARTS: readonly Part[] = ['scope', 'pattern', 'query', 'window', 'latest'];
const MAX_HANDOFF_WORDS = 50;

export function reportOfNote(blocks: readonly Block[]): Report {
  const sections = sectionsOf(blocks);
  const has = (part: Part): boolean => sections.some((section) => section.part === part);
  const blocksOf = (part: Part): Block[] =>
    sections.flatMap((section) => (section.part === part ? section.blocks : []));
  const linesOf = (part: Part): string[] => blocksOf(part).map(textOf);
  const [steps, verification] = [new RunReader(blocksOf('steps')), new RunReader(blocksOf('verification'))];
  const summaryProse = blocksOf('summary').filter(
    (block) => block.kind === 'row' || (block.kind === 'line' && !block.quoted),
  );

  return {
    labelled: sections.some(({ part }) => part !== undefined),
    summary: linesOf('summary').join('\n') || undefined,
    steps: [
      ...strayFailures(sections, [...steps.runs, ...verification.runs]),
      ...steps.runs.filter(isListedStep),
    ],
    failureImpact: linesOf('impact').join('\n') || undefined,
    artifacts: artifactsOf(blocksOf('artifacts')),
    verification: verification.runs,
    verificationProse: verification.prose.join(' ').trim() || undefined,
    logs: logsOf(blocksOf('log')),
    nextAction: has('nextAction') ? (linesOf('nextAction')[0] ?? '') : undefined,
    handoff: handoffIn(linesOf('handoff')[0] ?? ''),
    emptySource: EMPTY_SOURCE_PARTS.some(has) ? emptySourceOf(blocksOf) : undefined,
    claims: [...summaryProse.map(textOf), ...steps.prose, ...verification.prose],
  };
}

/** A command that a sentence only mentions owes no exit code. */
export function isListedStep({ inPassing, exitCode }: Run): boolean {
  return !inPassing || exitCode !== undefined;
}

/** A line that is just "COMMAND → exit 1" is a failed step under whichever label it has ended up. */
function strayFailures(sections: readonly Section[], listed: readonly Run[]): Run[] {
  const lastRuns = new Map<string, Run>();
  for (const { part, blocks } of sections) {
    if (part === 'steps' || part === 'verification') continue;
    for (const line of blocks.flatMap((block) => textOf(block).split('\n'))) {
      if (!/→|->|rc ?=|종료 ?코드/i.test(line)) continue;
      const { runs, prose } = readRunLine(line);
      for (const run of bare(prose) === '' ? runs : []) {
        if (run.exitCode !== undefined && !run.output && commandLikeness(run.command) !== 'no')
          lastRuns.set(commandKey(run.command), run);
      }
    }
  }
  for (const { command } of lastRuns.size > 0 ? listed : []) lastRuns.delete(commandKey(command));
  return [...lastRuns.values()].filter(({ exitCode }) => exitCode !== 0);
}

/** The words that could be a task id; the ledger decides which is. Korean particles ("t9에게") are taken off. */
export function handoffIn(text: string): string[] | undefined {
  if (beginsWithNothing(text)) return undefined;
  const words = text.split(/[\s,;()[\]`"'*:→]+/, MAX_HANDOFF_WORDS).map((word) => word.replace(/\.$/, ''));
  const spellings = words.flatMap((word) => [
    word,
    word.replace(/(에게|으로|한테|[에로을를이가])$/, ''),
    word.replace(/^#/, ''),
  ]);
  return [...new Set(spellings.flatMap((word) => parseTaskId(word) ?? []))];
}

function emptySourceOf(blocksOf: (part: Part) => Block[]): EmptySource {
  const first = (part: Part): string => blocksOf(part).map(textOf)[0] ?? '';
  const scope = blocksOf('scope').filter(
    (block, index) => index === 0 || (block.kind === 'line' && block.depth > 0 && !block.text.includes(' ')),
  );
  const query = blocksOf('query').slice(0, 2).map(textOf);
  return {
    scope: scope.map(textOf).flatMap(scopeIn),
    pattern: beginsWithNothing(first('pattern')) ? undefined : first('pattern').replace(/^[`"']|[`"']$/g, ''),
    ...queryIn(/^(→|->)/.test(query[1] ?? '') ? query.join(' ') : (query[0] ?? '')),
    window: windowIn(first('window')),
    latest: latestIn(first('latest')),
  };
}
