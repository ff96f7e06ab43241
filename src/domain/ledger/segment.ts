/** A bookmark is kept for every so many events, so that reading can begin near any of them. */
const EVENTS_IN_A_STRETCH = 256;

/** The first event, whose `seq` is 1, is in stretch 0. */
export function stretchOf(seq: number): number {
  return Math.floor((seq - 1) / EVENTS_IN_A_STRETCH);
}
