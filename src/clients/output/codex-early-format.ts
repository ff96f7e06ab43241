import { shellWord } from '../../views/text.js';
import { type Fields, fields, integer, list, text, tokensIn } from './fields.js';
import type { Transcript } from './transcript.js';

// Codex's `{id, msg}` events, from before threads and items.

/** There may be no closing line, so a message ends the run unless work follows. */
export function readEarlyEvent(run: Transcript, event: Fields): void {
  switch (event.type) {
    case 'session_configured':
      run.session = text(event.session_id);
      run.spent({ model: text(event.model) });
      break;
    case 'agent_message':
      run.said(text(event.message));
      run.answer = text(event.message);
      run.end();
      break;
    case 'exec_command_begin': {
      const words = list(event.command).map((word) => shellWord(text(word) ?? ''));
      run.called(event.call_id, { name: 'shell', kind: 'shell', command: words.join(' ') });
      run.hasEnded = false;
      break;
    }
    case 'patch_apply_begin':
      run.called(event.call_id, { name: 'apply_patch', kind: 'write', paths: pathsAfter(event.changes) });
      run.hasEnded = false;
      break;
    case 'exec_command_end':
    case 'patch_apply_end':
      run.returned(event.call_id, {
        output: text(event.aggregated_output) ?? `${text(event.stdout) ?? ''}${text(event.stderr) ?? ''}`,
        exitCode: integer(event.exit_code),
        isError: event.success === false || undefined,
      });
      break;
    case 'token_count': {
      // The earliest versions count one request, and later ones the whole session.
      const soFar = fields(event.info).total_token_usage;
      if (soFar) run.spentInSession({ totals: tokensIn(fields(soFar)) });
      else run.spent(tokensIn(event));
      break;
    }
    case 'stream_error':
      run.trouble = { text: text(event.message) };
      break;
    case 'error':
      run.end({ text: text(event.message) });
      break;
    case 'turn_aborted':
      run.hasEnded = false;
      break;
    // It also follows an error, which has to stand.
    case 'task_complete':
      run.answer = text(event.last_agent_message) ?? run.answer;
      run.hasEnded = true;
      break;
  }
}

function pathsAfter(changes: unknown): string[] {
  return Object.entries(fields(changes)).map(
    ([path, change]) => text(fields(fields(change).update).move_path) ?? path,
  );
}
