import { labelOf, type Part, partNamed, splitAtLabels } from './labels.js';
import type { Block } from './markdown.js';

export interface Section {
  /** Undefined before the first label, and under a heading that we do not know. */
  readonly part: Part | undefined;
  readonly blocks: Block[];
}

/** Headings rank by their level; a labelled line comes after all of them, and deeper in a list later still. */
const LINE_RANK = 10;

/** What may stand inside a part, below its own label, without leaving it: "- 실행: npm test" under "## 검증". */
const STAYS_INSIDE: Partial<Record<Part, readonly Part[]>> = {
  verification: ['steps', 'summary'],
  artifacts: ['summary'],
  risks: ['summary', 'steps', 'verification', 'artifacts'],
  nextAction: ['summary', 'steps', 'verification', 'artifacts'],
};

/** Splits a note into labelled parts. Each runs to the next label, or the next heading that is not below it. */
export function sectionsOf(blocks: readonly Block[]): Section[] {
  let current: Section = { part: undefined, blocks: [] };
  let rank = 0;
  const sections = [current];
  const open = (part: Part | undefined, newRank: number): void => {
    current = { part, blocks: [] };
    rank = newRank;
    sections.push(current);
  };

  for (const block of oneLabelToALine(blocks.flatMap(withLabelsExposed))) {
    const label = block.kind === 'heading' || block.kind === 'line' ? labelOf(block.text) : undefined;
    const blockRank =
      block.kind === 'heading' ? block.level : LINE_RANK + (block.kind === 'line' ? block.depth : 0);
    const isBelow =
      blockRank > rank &&
      (blockRank !== LINE_RANK || (current.part === 'verification' && label?.part === 'steps'));
    if (label && !(isBelow && current.part && STAYS_INSIDE[current.part]?.includes(label.part))) {
      // "Verification: verification_command: ..." has two labels, of which the inner one counts.
      const inner = label.value.includes('_') ? labelOf(label.value) : undefined;
      const { part, value } = inner ?? label;
      open(part, part === current.part && blockRank > rank ? rank : blockRank);
      if (value !== '') current.blocks.push({ kind: 'line', text: value, depth: 1, quoted: false });
    } else if (block.kind === 'heading') {
      if (blockRank <= rank) open(undefined, blockRank);
      current.blocks.push({ kind: 'line', text: block.text, depth: 0, quoted: false });
    } else {
      current.blocks.push(block);
    }
  }
  return sections;
}

function oneLabelToALine(blocks: readonly Block[]): Block[] {
  const parts = blocks.map((block) => ('text' in block ? labelOf(block.text)?.part : undefined));
  const withOwnLine = new Set(parts.flatMap((part) => part ?? []));
  return blocks.flatMap((block, at): Block[] =>
    block.kind === 'line' && parts[at]
      ? splitAtLabels(block.text, withOwnLine).map((text) => ({ ...block, text }))
      : [block],
  );
}

/** Labels also come as the first column of a table, and the snake_case ones inside a fence. */
function withLabelsExposed(block: Block): Block[] {
  const line = (text: string): Block => ({ kind: 'line', text, depth: 1, quoted: false });
  if (block.kind === 'row' && block.cells.length === 2 && partNamed(block.cells[0] ?? ''))
    return [line(block.cells.join(': '))];
  const hasKeys =
    block.kind === 'fence' &&
    block.lines.some((text) => /^\s*(zero_source_\w+|verification_command|source_log_path):/i.test(text));
  return hasKeys ? block.lines.map((text) => line(text.trim())) : [block];
}

export function textOf(block: Block): string {
  if (block.kind === 'fence') return block.lines.join('\n');
  return block.kind === 'row' ? block.cells.join(' | ') : block.text;
}
