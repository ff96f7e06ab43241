/** A bookmark is kept for every so many events, so that reading can begin near any of them. */
const EVENTS_IN_A_SEGMENT = 256;

/** The first event, whose `seq` is 1, is in segment 0. */
export function segmentOf(seq: number): number {
  return Math.floor((seq - 1) / EVENTS_IN_A_SEGMENT);
}
