const SUMMARY_CHARS = 200;
const SEARCHED_CHARS = 4000;
const LABEL = /^(summary|result|결론|요약|작업 요약) *(:|$)/i;

/** The first line that says something. A heading does only if nothing else is there. */
export function summaryOf(message: string | undefined): string | undefined {
  const lines = (message?.trim().slice(0, SEARCHED_CHARS) ?? '').split(/[\r\n]+/);
  const isHeading = (line: string): boolean => /^\s*(#|```|\*\*[^*]+\*\*:?\s*$)/.test(line);
  const first = [...lines.filter((line) => !isHeading(line)), ...lines]
    .map((line) =>
      line
        .replace(/^\s*(#+|[-*>]) |\*\*/g, '')
        .replace(LABEL, '')
        .trim(),
    )
    .find((line) => /[\p{L}\p{N}]/u.test(line));
  const chars = [...(first ?? '')];
  return chars.length > SUMMARY_CHARS ? `${chars.slice(0, SUMMARY_CHARS - 1).join('')}…` : first;
}
