/** "2026-01-05 18:00:00", in this machine's zone. */
export function localTime(time: string | Date): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}
