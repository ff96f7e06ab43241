import * as z from 'zod/mini';
import { expecting } from '../fields.js';

export const anObject = expecting('a JSON object');

export function setting<Schema extends z.ZodMiniType>(
  schema: Schema,
  fallback: z.core.util.NoUndefined<z.input<Schema>>,
  description: string,
): z.ZodMiniPrefault<Schema> {
  const withDefault = z.prefault(schema, fallback);
  z.globalRegistry.add(withDefault, { description });
  return withDefault;
}

export function section<Shape extends z.core.$ZodShape>(
  shape: Shape,
): z.ZodMiniPrefault<z.ZodMiniObject<Shape>> {
  const object = z.object(shape, anObject);
  return z.prefault(object, {} as z.core.util.NoUndefined<z.input<typeof object>>);
}
