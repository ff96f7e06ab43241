/** For a loop that finds the same warnings each time round: passes on those that were not there last time. */
export function eachOnce(
  listener: ((message: string) => void) | undefined,
): (current: readonly string[]) => void {
  let previous: readonly string[] = [];
  return (current) => {
    for (const message of current) if (!previous.includes(message)) listener?.(message);
    previous = current;
  };
}
