import type { Run } from './report.js';
import { bare } from './words.js';

export const EXIT =
  /(?:\bexit(?:ed|s)?(?: with)?(?:[ _]?(?:code|status))?|\brc|\breturn[ _]?code|종료 ?코드[는가]?)[ :=*`]{0,5}(-?\d{1,10})(?!\d|\.\d)/gi;
const RESULT_LABEL =
  /^[^a-z가-힣\d`]{0,4}(실행 ?결과|결과|출력|results?|outputs?|stdout)\**(:\**|$) *|^(→|--?>|=>) */i;

export type Result = Pick<Run, 'exitCode' | 'output'>;

export function exitCodeIn(text: string): number | undefined {
  if (text.search(EXIT) === -1) return undefined;
  const codesIn = (part: string): number[] => [...part.matchAll(EXIT)].map(([, code]) => Number(code));
  // "exit 0 (it was exit 1 before the fix)"
  const outsideRemarks = codesIn(text.replace(/\([^()]{0,200}\)/g, ''));
  return worstOf(outsideRemarks.length > 0 ? outsideRemarks : codesIn(text));
}

/** No wording turns a failure into a success, so of several codes one that is not 0 counts. */
export function worstOf(codes: readonly number[]): number | undefined {
  return codes.find((code) => code !== 0) ?? codes[0];
}

export function resultOf(text: string): Result {
  const exitCode = exitCodeIn(text);
  return { exitCode, output: bare(exitCode === undefined ? text : text.replace(EXIT, '')) || undefined };
}

/** "Result: OK" and "→ OK" give "OK". Undefined if the line does not announce a result. */
export function announcedResult(line: string): string | undefined {
  const label = RESULT_LABEL.exec(line)?.[0];
  return label === undefined ? undefined : line.slice(label.length);
}

/** Whether a line opens with an exit code. */
export function isExitLine(line: string): boolean {
  const at = line.slice(0, 80).search(EXIT);
  return at !== -1 && /^[^a-z가-힣]{0,6}((all|both|모두) )?$/i.test(line.slice(0, at));
}
