import * as z from 'zod/mini';
import { anObject } from '../input/fields.js';
import { about } from '../input/schema-tools.js';
import { JSONL } from './names.js';

export function setting<Schema extends z.ZodMiniType>(
  schema: Schema,
  fallback: z.core.util.NoUndefined<z.input<Schema>>,
  description: string,
): z.ZodMiniPrefault<Schema> {
  return about(description, z.prefault(schema, fallback));
}

export function section<Shape extends z.core.$ZodShape>(
  shape: Shape,
): z.ZodMiniPrefault<z.ZodMiniObject<Shape>> {
  const object = z.object(shape, anObject);
  return z.prefault(object, {} as z.core.util.NoUndefined<z.input<typeof object>>);
}

/** The same keys with no defaults, for a place in which only some values are replaced. */
export function withoutDefaults(shape: z.core.$ZodShape): z.ZodMiniObject {
  const keys = Object.entries(shape).map(([key, schema]) => {
    if (!(schema instanceof z.ZodMiniPrefault)) return [key, schema];
    const inner = schema.def.innerType;
    return [key, z.optional(inner instanceof z.ZodMiniObject ? withoutDefaults(inner.shape) : inner)];
  });
  return z.object(Object.fromEntries(keys), anObject);
}

/** Its message, unlike the others, does not quote the value, which may hold a password. */
export const storeAddress = z.pipe(
  z.string('give "jsonl" or a postgres:// address, as text'),
  z.transform((given: string, context) => {
    const input = given.trim();
    if (input !== JSONL && !/^postgres(ql)?:\/\//i.test(input))
      context.issues.push({ code: 'custom', input, message: 'give "jsonl" or a postgres:// address' });
    return input;
  }),
);
