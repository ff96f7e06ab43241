/** The parts of a note, with their labels. The first English and the first Korean one are what the template asks for. */
export const LABELS = {
  summary: ['Summary', '결론', 'Conclusion', '요약'],
  steps: ['Steps', '근거', 'Evidence', '실행'],
  artifacts: ['Artifacts', '산출물', 'Deliverables'],
  impact: ['Impact', '영향'],
  verification: ['Verification', '검증'],
  log: ['Evidence file', '근거파일', 'Source log', 'source_log_path'],
  nextAction: ['Next action', '다음 행동', '후속 조치'],
  risks: [
    'Risks',
    '리스크',
    '위험',
    'Caveats',
    'Limitations',
    'Known issues',
    'Next steps',
    '한계',
    '다음 단계',
  ],
  handoff: ['Delegated', '위임', 'Delegated to'],
  scope: ['zero_source_scope'],
  pattern: ['zero_source_pattern'],
  query: ['zero_source_query'],
  window: ['zero_source_window'],
  latest: ['zero_source_latest'],
} as const;

export type Part = keyof typeof LABELS;

/** Words that go with a label and leave it the same label: "Verification results", "잔여 위험". */
const BEFORE = /^(final|work|task|executive|remaining|residual|failure|최종|작업|주요|잔여|남은|실패)/;
const AFTER =
  /(result|command|run|taken|performed|produced|created|list|step|ofchange|ofwork|결과|내역|목록|명령어?|방법|사항|범위|요소|대상)s?$/;
const MAX_LABEL_CHARS = 60;

/** Spacing, case and the plural make no difference. */
function keyOf(label: string): string {
  return label
    .toLowerCase()
    .replace(/[\s_*`-]/g, '')
    .replace(/s$/, '');
}

const PARTS = new Map(
  Object.entries(LABELS).flatMap(([part, labels]) =>
    labels.map((label) => [keyOf(label), part as Part] as const),
  ),
);

/** Most lines have no label's first word in them, and are passed over at once. */
const ANY_LABEL = new RegExp(
  Object.values(LABELS)
    .flat()
    .map((label) => label.split(/[ _]/)[0]?.replace(/s$/, ''))
    .join('|'),
  'i',
);

export function partNamed(name: string): Part | undefined {
  if (name.length > MAX_LABEL_CHARS) return undefined;
  // "검증 (Verification)" and "Risks / open questions" are known by their first name.
  const key = keyOf(name.replace(/([(/&]| and | 및 ).*/i, ''));
  const stem = key.replace(BEFORE, '');
  return PARTS.get(key) ?? PARTS.get(stem) ?? PARTS.get(keyOf(stem.replace(AFTER, '')));
}

/** Emoji and numbering: "✅", "2.", "2.1", "(3)", "IV.", "가.", "①". */
const ORNAMENT =
  /^[^a-zA-Z가-힣\d[*_`(]{0,8}(\(?(\d{1,2}(\.\d{1,2}){0,2}[.)]?|[ivx]{1,4}[.)]|[가나다라마바사][.)]) )?/i;

const FORMS = [
  /^[*_]{0,2}\[([^\]]{1,60})\][*_]{0,2}(?!\() ?:?/, // [Label] value
  /^\*\*([^*]{1,60}?):? ?\*\* ?[:—–→-]?/, // **Label:** value
  /^([^:]{1,60}):(?!\/\/)[*_]{0,2}/, // Label: value
  /^([^:]{1,60})$/, // Label
];

/** The part that a line opens, and what follows the label on that line. */
export function labelOf(line: string): { part: Part; value: string } | undefined {
  if (!ANY_LABEL.test(line.slice(0, 2 * MAX_LABEL_CHARS))) return undefined;
  const text = line.replace(ORNAMENT, '');
  for (const form of FORMS) {
    const label = form.exec(text);
    const part = label?.[1] && partNamed(label[1].replace(ORNAMENT, ''));
    if (part) return { part, value: text.slice(label[0].length).trim() };
  }
  return undefined;
}

/** The labels that the template asks for, which are told apart even in the middle of a line. */
const INLINE_LABEL = new RegExp(
  `\`[^\`]{0,2000}\`|"[^"]{0,2000}"|(?<= )(?:\\*\\*)?(?:(?<plain>${mainLabels()})(?:\\*\\*)?:|\\[(?<bracketed>${mainLabels()})\\])`,
  'g',
);

function mainLabels(): string {
  return Object.values(LABELS)
    .flatMap((labels) => labels.slice(0, 2))
    .join('|');
}

/** "Summary: Built it. Artifacts: a.md" has two parts. A label that has a line of its own is only a word here. */
export function splitAtLabels(line: string, withOwnLine: ReadonlySet<Part>): string[] {
  const cuts = [...line.matchAll(INLINE_LABEL)].flatMap(({ groups, index }) => {
    const part = partNamed(groups?.plain ?? groups?.bracketed ?? '');
    return part && !withOwnLine.has(part) ? index : [];
  });
  return [0, ...cuts].map((start, at) => line.slice(start, cuts[at]).trim());
}

export type Fields = Record<string, unknown>;

const KEYS = [
  'summary',
  'steps',
  'failure_impact',
  'artifacts',
  'verification',
  'source_log',
  'next_action',
  'risks',
  'delegated_to',
  'zero_source',
];

/** `exitCode`, `Exit-Code` and `exit_code` are one key. */
export function fieldsOf(value: unknown): Fields {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return {};
  const snake = (key: string): string =>
    key
      .normalize('NFKC')
      .trim()
      .replace(/(?<=[a-z])(?=[A-Z])|[ -]/g, '_')
      .toLowerCase();
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [snake(key), item]));
}

export function hasReportKeys(fields: Fields): boolean {
  return KEYS.some((key) => fields[key] !== undefined);
}
