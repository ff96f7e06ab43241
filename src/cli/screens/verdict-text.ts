import type { Verdict, VerifyReport } from '../../index.js';
import { basisText, oneLine } from '../../views/text.js';
import type { Colour, Screen } from '../terminal/terminal.js';

const COLOURS: Record<Verdict, Colour> = {
  done: 'green',
  zero_source: 'green',
  delegated: 'green',
  partial: 'yellow',
  rejected: 'yellow',
  needs_review: 'yellow',
  failed: 'red',
};

type Judged = Omit<VerifyReport, 'warnings'>;

/** The verdict and its reasons, in a form that can be sent to the worker as it is. */
export function verdictLines(
  { task_id, verdict, basis, rests_on, reasons, cautions, check_log_path, trial }: Judged,
  screen: Screen,
  outcome = '',
): string[] {
  return [
    `${task_id}  ${screen.paint(COLOURS[verdict], verdict)}${outcome}${basisText(verdict, basis, rests_on)}`,
    ...reasons.flatMap(({ code, message, fix }, index) => [
      `  ${screen.paint('bold', code)}: ${oneLine(message)}`,
      ...(reasons[index + 1]?.code === code ? [] : [`    ${fix}`]),
      ...(code === trial?.finding && check_log_path
        ? [`    Its whole output is in ${oneLine(check_log_path)}`]
        : []),
    ]),
    ...cautions.map(
      ({ code, message }) => `  ${screen.paint('yellow', 'caution')} ${oneLine(`${code}: ${message}`)}`,
    ),
  ];
}

export function factLines({ observed, claimed }: Judged, screen: Screen): string[] {
  return Object.entries({ 'Observed:': observed, 'Only claimed:': claimed }).flatMap(([title, lines]) =>
    lines.length === 0 ? [] : ['', screen.paint('bold', title), ...lines.map((line) => `  ${oneLine(line)}`)],
  );
}
