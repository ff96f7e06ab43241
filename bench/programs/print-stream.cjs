// Prints that many megabytes of Claude Code's events: a line each, as one list, or with one endless tool result.
const { Readable } = require('node:stream');

const [shape, megabytes] = process.argv.slice(2);
const event = (type, block) => JSON.stringify({ type, session_id: 's', message: { content: [block] } });
const call = event('assistant', { type: 'tool_use', id: 'c', name: 'Bash', input: { command: 'npm test' } });
const output = 'ok 1 - the totals agree with "last month"\n'.repeat(100);
const resultOf = (content) => event('user', { type: 'tool_result', tool_use_id: 'c', content });
const end = JSON.stringify({ type: 'result', is_error: false, session_id: 's', result: 'Finished.' });

const [beforeText, afterText] = resultOf('TEXT').split('TEXT');
const [head, repeated, tail] = {
  lines: ['', `${call}\n${resultOf(output)}\n`, `${end}\n`],
  'one-list': ['[', `${call},${resultOf(output)},`, `${end}]\n`],
  'one-text': [`${call}\n${beforeText}`, JSON.stringify(output).slice(1, -1), `${afterText}\n${end}\n`],
}[shape];

function* pieces() {
  yield head;
  for (let bytes = 0; bytes < megabytes * 1e6; bytes += repeated.length) yield repeated;
  yield tail;
}

Readable.from(pieces()).pipe(process.stdout);
