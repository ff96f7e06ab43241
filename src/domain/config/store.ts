import * as z from 'zod/mini';

export const JSONL = 'jsonl';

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
