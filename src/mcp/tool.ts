import type { ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Watcher } from '../index.js';

export interface Tool<Input = unknown> {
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
} satisfies Record<string, ToolAnnotations>;

/** An argument that is not listed is refused, which is what keeps `check` and `override` from the library. */
export function tool<Shape extends z.ZodRawShape>({
  description,
  effect,
  input,
  call,
}: Definition<Shape>): Tool {
  const inputSchema = z.strictObject(input, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `leave out ${issue.keys.join(', ')}; the arguments are ${Object.keys(input).join(', ')}`
        : undefined,
  });
  return { description, inputSchema, annotations: EFFECTS[effect], call };
}
