import * as z from 'zod/mini';

/** Compiling a schema costs as much as parsing this many values, and most commands parse fewer. */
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

/** Describes a schema for the generated JSON Schemas. `z.describe` would keep it from compiling. */
export function about<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  if (typeof IS_BUNDLE !== 'undefined') return schema;
  const described = z.clone(schema);
  z.globalRegistry.add(described, { description });
  return described;
}
