/** Remembers an answer until the running code next waits, so that one look at many tasks asks only once. */
export function forAMoment<Answer>(ask: () => Answer): () => Answer {
  let known: { answer: Answer } | undefined;
  return () => {
    if (!known) queueMicrotask(() => (known = undefined));
    known ??= { answer: ask() };
    return known.answer;
  };
}
