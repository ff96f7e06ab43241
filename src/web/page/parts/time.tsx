import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { span } from '../../../views/text.js';

const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;

export const clock = formatter(CLOCK);
export const day = formatter(DAY);
export const weekday = formatter({ weekday: 'short' });
export const dayAndClock = dated({ ...DAY, ...CLOCK });
export const exactly = dated({ ...DAY, ...CLOCK, second: '2-digit' });

/** In the reader's zone, and in the page's language. */
function formatter(options: Intl.DateTimeFormatOptions): (ms: number) => string {
  return new Intl.DateTimeFormat('en', options).format;
}

/** With the year, unless it is this one. */
function dated(options: Intl.DateTimeFormatOptions): (ms: number) => string {
  const [short, long] = [formatter(options), formatter({ ...options, year: 'numeric' })];
  return (ms) => (new Date(ms).getFullYear() === new Date().getFullYear() ? short(ms) : long(ms));
}

export function useNow(everyMs = 1000): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function Ago({ ms }: { ms: number }): JSX.Element {
  const nowMs = useNow();
  return (
    <time dateTime={new Date(ms).toISOString()} title={exactly(ms)}>
      {ms > nowMs + 1000 ? `in ${span(ms - nowMs)}` : `${span(nowMs - ms)} ago`}
    </time>
  );
}
