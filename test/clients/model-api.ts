import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Reply {
  text?: string;
  tool?: { name: string; namespace?: string; input: object };
  errorStatus?: number;
  /** Further fields of that error. */
  error?: object;
  headers?: object;
}

/** Is given what the client has added to the conversation since the model last spoke, as JSON. */
export type Model = (heard: string) => Reply | undefined | Promise<Reply | undefined>;

const usage = { input_tokens: 3, output_tokens: 2, total_tokens: 5 };

/** For each API: how its address ends, and the server-sent events of one reply. */
const DIALECTS: [RegExp, (reply: Reply, id: string) => object[]][] = [
  [
    /\/messages(\?.*)?$/,
    ({ text, tool }, id) => [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'stand-in', content: [], usage },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: tool
          ? { type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: tool
          ? { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) }
          : { type: 'text_delta', text },
      },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ],
  ],
  [
    /\/responses$/,
    ({ text, tool }, id) => [
      { type: 'response.created', response: { id } },
      {
        type: 'response.output_item.done',
        item: tool
          ? {
              type: 'function_call',
              call_id: id,
              name: tool.name,
              namespace: tool.namespace,
              arguments: JSON.stringify(tool.input),
            }
          : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
      },
      { type: 'response.completed', response: { id, usage } },
    ],
  ],
  [
    /\/chat\/completions$/,
    ({ text, tool }, id) => {
      const call = tool && {
        index: 0,
        id,
        type: 'function',
        function: { name: tool.name, arguments: JSON.stringify(tool.input) },
      };
      const chunk = (choice: object) => ({
        id,
        object: 'chat.completion.chunk',
        created: 1,
        model: 'stand-in',
        choices: [{ index: 0, ...choice }],
      });
      return [
        chunk({
          delta: { role: 'assistant', ...(call ? { tool_calls: [call] } : { content: text }) },
          finish_reason: null,
        }),
        {
          ...chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }),
          usage: { prompt_tokens: 3, completion_tokens: 2, total_tokens: 5 },
        },
      ];
    },
  ],
  [
    /:streamGenerateContent/,
    ({ text, tool }) => {
      const part = tool ? { functionCall: { name: tool.name, args: tool.input } } : { text };
      const candidates = [{ finishReason: 'STOP', content: { role: 'model', parts: [part] } }];
      const usageMetadata = {
        promptTokenCount: 3,
        candidatesTokenCount: 1,
        thoughtsTokenCount: 1,
        totalTokenCount: 5,
      };
      return [{ candidates, usageMetadata }];
    },
  ],
];

/** A stand-in for the vendors' APIs, on loopback. */
export async function modelApi(model: Model) {
  const heard: string[] = [];
  /** The same turns, each with all that the client sent. */
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const eventsOf = DIALECTS.find(([address]) => address.test(request.url))?.[1];
    if (!eventsOf) return void response.writeHead(404).end('{}');

    const { messages, input, contents, tools = [] } = JSON.parse(body);
    const turns = messages ?? input ?? contents;
    const spoke = turns.findLastIndex(
      ({ role, type }) => role === 'assistant' || role === 'model' || type === 'function_call',
    );
    const news = JSON.stringify(turns.slice(spoke + 1));
    // A request with no tools is the client's own housekeeping, such as finding a title for the session.
    const isTurn = tools.length > 0 || turns.some(({ type }) => type === 'additional_tools');
    if (isTurn) heard.push(news);
    if (isTurn) requests.push(body);
    const id = `reply${heard.length}`;
    const reply = { text: 'THE ANSWER', ...(isTurn ? await model(news) : {}) };
    if (reply.errorStatus) {
      const error = {
        type: 'invalid_request_error',
        code: reply.errorStatus,
        message: 'stand-in failure',
        ...reply.error,
      };
      return void response
        .writeHead(reply.errorStatus, { 'content-type': 'application/json', ...reply.headers })
        .end(JSON.stringify({ type: 'error', error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of eventsOf(reply, id)) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(request.url.endsWith('/completions') ? 'data: [DONE]\n\n' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, heard, requests };
}
