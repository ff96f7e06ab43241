import type { ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { hasCode } from '../domain/errors.js';
import { duration, validate } from '../domain/input/fields.js';
import { CLOSE_STATUSES, FAILURE_KINDS } from '../domain/ledger/vocabulary.js';
import { CAUSES } from '../domain/tasks/causes.js';
import type { WaitOptions, WaitReport, Watcher } from '../index.js';
import { STATES } from '../views/status-report.js';
import { briefAdmission, briefStatus, briefTask, briefWrite } from './brief.js';

interface Tool<Input = unknown> {
  readonly description: string;
  readonly inputSchema: z.ZodType<Input>;
  readonly annotations: ToolAnnotations;
  call(watcher: Watcher, input: Input, signal: AbortSignal): Promise<object>;
}

interface Definition<Shape extends z.ZodRawShape> extends Pick<Tool<z.output<z.ZodObject<Shape>>>, 'call'> {
  readonly description: string;
  readonly effect: keyof typeof EFFECTS;
  readonly input: Shape;
}

/** Clients go by these when they decide whether to ask the user first. */
const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  appends: { destructiveHint: false, openWorldHint: false },
  ends: { destructiveHint: true, openWorldHint: false },
} satisfies Record<string, ToolAnnotations>;

const DEFAULT_TASKS = 20;
const MOST_TASKS = 100;
/** Clients commonly give up on a tool call after 60 s. */
const LONGEST_WAIT_S = 50;

const task_id = z.string();
const text = z.string().optional();
const series = text.describe('Shared by the tasks that try the same thing; by default made from the title');
const parent = text.describe('The task that hands this one on');

// Keep these texts short: they stay in the agent's context all session. The library validates the values.
export const TOOLS: Record<string, Tool> = {
  status: tool({
    description:
      'List the open delegated tasks, most urgent first, and what the breakers hold. With task_id: that task in full, open or closed.',
    effect: 'reads',
    input: {
      task_id: text,
      agent: text,
      state: z.enum(STATES).optional(),
      limit: z.int().min(0).max(MOST_TASKS).default(DEFAULT_TASKS),
    },
    call: async (watcher, options) => briefStatus(await watcher.status(options)),
  }),

  record: tool({
    description:
      'Record a task that you are handing to a worker, just before you launch it; this launches nothing. Tell the worker to write one of the expected_result_paths. Recording a finished or failed id starts its next attempt.',
    effect: 'appends',
    input: {
      task_id: task_id.describe('Letters, digits and . _ + - @ #'),
      agent: text.describe('Who works on it'),
      title: text,
      team: text,
      branch: text,
      base: text.describe('What the branch is to be merged into; its commits are then the deliverable'),
      series,
      parent,
      expect: z.array(z.string()).optional().describe('Files that the worker must produce'),
      deadline: text.describe('Such as 45m or 6h; after it a pending task is stalled'),
      pid: z.number().optional().describe("The worker's process, to detect a crash"),
      host: text.describe('The machine that the worker runs on, if not this one'),
      key: text.describe('A repeated key records nothing'),
      if_admitted: z.boolean().optional().describe('Record only if the breakers admit it'),
    },
    call: async (watcher, request) => briefWrite(await watcher.record(request)),
  }),

  close: tool({
    description:
      'Close a task that you have dealt with. The evidence gate refuses a success that the facts contradict. essence_pass accepts sound work with an imperfect report; zero_source means that there was nothing to process.',
    effect: 'appends',
    input: {
      task_id,
      status: z.enum(CLOSE_STATUSES),
      kind: z.enum(FAILURE_KINDS).optional().describe('Of a failure'),
      cause: z.enum(CAUSES).optional().describe('Of a failure'),
      note: text,
    },
    call: async (watcher, { task_id, ...options }, signal) =>
      briefWrite(await watcher.close(task_id, { ...options, signal })),
  }),

  reopen: tool({
    description: "Start a task's next attempt. The files of earlier attempts no longer count.",
    effect: 'appends',
    input: { task_id, note: text },
    call: async (watcher, { task_id, note }) => briefWrite(await watcher.reopen(task_id, { note })),
  }),

  cancel: tool({
    description:
      'Close a task as cancelled, and end its worker if `watcher run` started that on this machine.',
    effect: 'ends',
    input: { task_id, note: text },
    call: async (watcher, { task_id, note }) => {
      const report = await watcher.cancel(task_id, { note });
      return { ...briefWrite(report), ended: report.ended };
    },
  }),

  answer: tool({
    description:
      "Answer a task's question, if its worker waits in `watcher ask`. One that has ended is answered in a shell, which runs it again.",
    effect: 'appends',
    input: { task_id, text: z.string() },
    call: async (watcher, { task_id, text }, signal) =>
      briefWrite(await watcher.answer(task_id, text, { no_retry: true, signal })),
  }),

  wait: tool({
    description:
      'Wait until the tasks have delivered, asked, failed, crashed or been closed. If the answer has timed_out, call it again.',
    effect: 'reads',
    input: {
      task_ids: z.array(task_id).min(1).max(MOST_TASKS),
      any: z.boolean().optional().describe('Return with the first one'),
      timeout: text.describe(`Such as 20s; by default and at most ${LONGEST_WAIT_S}s`),
    },
    call: waitBriefly,
  }),

  verify: tool({
    description:
      "Judge a worker's report against the files and receipts, and store nothing. Gives the verdict, and each reason with its fix.",
    effect: 'reads',
    input: {
      task_id,
      report: text.describe("The worker's note or JSON, in place of its result.json"),
    },
    call: (watcher, { task_id, report }, signal) => watcher.verify(task_id, { report, signal }),
  }),

  admit: tool({
    description:
      'Ask the breakers whether to dispatch this work to this agent now, and write nothing. If it is refused, do not dispatch it under another id or title.',
    effect: 'reads',
    input: { agent: z.string(), title: text, series, parent },
    call: async (watcher, request) => briefAdmission(await watcher.admit(request)),
  }),
};

/** An argument that is not listed is refused, which is what keeps `check` and `override` from the library. */
function tool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Tool {
  const { description, effect, input, call } = definition;
  const inputSchema = z.strictObject(input, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `leave out ${issue.keys.join(', ')}; the arguments are ${Object.keys(input).join(', ')}`
        : undefined,
  });
  return { description, inputSchema, annotations: EFFECTS[effect], call };
}

/** The `wait` tool. A timeout is a normal answer, with the tasks that did end, because the agent is to call again. */
export async function waitBriefly(
  watcher: Watcher,
  { task_ids, any, timeout = `${LONGEST_WAIT_S}s` }: { task_ids: string[]; any?: boolean; timeout?: string },
  signal: AbortSignal,
): Promise<object> {
  const within = (ms: number, options: WaitOptions): Promise<WaitReport | undefined> =>
    watcher.wait(task_ids, { ...options, timeout: `${ms}ms`, signal }).catch((error: unknown) => {
      if (hasCode(error, 'timed_out')) return undefined;
      throw error;
    });

  const timeoutMs = Math.min(validate(duration, timeout, 'timeout: '), LONGEST_WAIT_S * 1000);
  const report = (await within(timeoutMs, { any })) ?? (await within(0, { any: true }));
  const { ok = true, tasks = [], waiting = [...new Set(task_ids)], warnings = [] } = report ?? {};
  const timed_out = any ? tasks.length === 0 : waiting.length > 0;
  return { ok: ok && !timed_out, timed_out, tasks: tasks.map(briefTask), waiting, warnings };
}
