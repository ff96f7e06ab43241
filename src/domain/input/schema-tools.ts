import * as z from 'zod/mini';

/** Compiling takes as long as this many values take without it, and most commands have fewer. */
const WORTH_COMPILING = 500;

/** `safeParse`, for a schema that may meet one value or a million. */
export function bulkParser<Value>(
  schema: z.ZodMiniType<Value>,
): (input: unknown) => z.util.SafeParseResult<Value> {
  let [current, calls] = [schema, 0];
  return (input) => {
    if (++calls === WORTH_COMPILING) current = z.compile(schema);
    return current.safeParse(input);
  };
}

declare const IS_BUNDLE: true | undefined;

/** In place of `z.describe`, with which a schema does not compile. Only the JSON Schemas have a use for it. */
export function about<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  if (typeof IS_BUNDLE !== 'undefined') return schema;
  const described = z.clone(schema);
  z.globalRegistry.add(described, { description });
  return described;
}
