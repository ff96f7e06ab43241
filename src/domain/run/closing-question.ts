import { asQuestion } from '../detection/open-question.js';

const ENDS_ASKING = /[?？؟][\s*_`"”')\]]*$/;
/** "Which one? (a/b)", or a plea for the answer after the question. */
const ASKS_THEN_PLEADS =
  /[?？][*_]*\s+(\(.*\)|.*\b(let me know|tell me|reply|confirm|once you|I['’]ll)\b.*)$/i;
const PLEA = /^\W*(please |just )?(let me know|tell me|reply|confirm|once (you|I know))\b/i;
const CHOICE = /^(\s+\S|[-*+•|]|[*_]*(\(?(\d{1,2}|[a-z])[.)]\s|option\b))/i;
const LOOKED_AT_CHARS = 8000;

/** The question with which a message closes, with the choices that follow it. */
export function closingQuestion(message: string): string | undefined {
  const lines = message.slice(-LOOKED_AT_CHARS).trim().split(/\r?\n/);
  const asks = (line: string): boolean => ENDS_ASKING.test(line) || ASKS_THEN_PLEADS.test(line);
  const isProse = (line: string): boolean =>
    line.trim() !== '' && !CHOICE.test(line) && !/:[*_]*\s*$/.test(line) && (asks(line) || !PLEA.test(line));
  const closing = lines.slice(Math.max(lines.findLastIndex(isProse), 0));
  const start = closing.findIndex(asks);
  return start === -1 ? undefined : asQuestion(closing.slice(start).join('\n'));
}

/** The result that a client's last message stands for. */
export function resultOfMessage(message: string, question: string | undefined): object {
  return { ...(question && { status: 'needs_input', question }), result_note: message };
}
