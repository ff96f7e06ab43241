import * as z from 'zod/mini';
import { expecting } from '../input/fields.js';
import { about } from '../input/schema-tools.js';

export const anObject = expecting('a JSON object');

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
