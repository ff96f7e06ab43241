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

/** A section's keys without their defaults, for a place in which only some of them are replaced. */
export function someOf<Shape extends z.core.$ZodShape>(
  whole: z.ZodMiniPrefault<z.ZodMiniObject<Shape>>,
): z.ZodMiniOptional<z.ZodMiniType<Partial<z.output<typeof whole>>>> {
  const keys = Object.entries(whole.def.innerType.shape).map(([key, schema]) => [
    key,
    schema instanceof z.ZodMiniPrefault ? z.optional(schema.def.innerType) : schema,
  ]);
  const some: z.ZodMiniType = z.object(Object.fromEntries(keys), anObject);
  return z.optional(some as z.ZodMiniType<Partial<z.output<typeof whole>>>);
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
