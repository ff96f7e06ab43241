import type { JSX } from 'preact';
import type { Activity } from '../../views/activity.js';
import type { Range } from '../../views/filters.js';
import type { Period } from '../../views/timeline.js';
import { clock, day, weekday } from '../parts/time.js';

const TICKS: Record<Range, { isTick(time: Date): boolean; label(ms: number): string }> = {
  '6h': { isTick: (time) => time.getMinutes() === 0, label: clock },
  '24h': { isTick: (time) => time.getHours() % 4 === 0, label: clock },
  '7d': { isTick: (time) => time.getHours() < 2 || time.getHours() > 22, label: weekday },
  '30d': { isTick: (time) => time.getDay() === 1, label: day },
};

/** As a CSS percentage. What lies outside the period is at its edge. */
export function placeOf(ms: number, { fromMs, toMs }: Period): number {
  return Math.min(Math.max((ms - fromMs) / (toMs - fromMs), 0), 1) * 100;
}

/** What lies behind both charts: the times and their grid lines. */
export function Axis({ activity }: { activity: Activity }): JSX.Element {
  const { isTick, label } = TICKS[activity.range];
  const ticks = activity.outcomes.slice(1).filter(({ startMs }) => isTick(new Date(startMs)));
  return (
    <div class="axis" aria-hidden="true">
      {ticks.map(({ startMs }) => (
        <div class="tick" key={startMs} style={{ left: `${placeOf(startMs, activity)}%` }}>
          <span>{label(startMs)}</span>
        </div>
      ))}
    </div>
  );
}
