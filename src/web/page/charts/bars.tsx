import type { JSX } from 'preact';
import { plural, span } from '../../../views/text.js';
import { type Bar, NARROWEST_BAR, type Period, PILES, type Timeline } from '../../views/timeline.js';
import { Link, taskHref } from '../navigation.js';
import { printable } from '../parts/text.js';
import { dayAndClock, useNow } from '../parts/time.js';
import { placeOf } from './axis.js';

export const KINDS = ['failed', 'succeeded', 'other', 'pending'] as const;
const REDRAW_MS = 10_000;

interface Props {
  readonly agent: string;
  readonly timeline: Timeline;
  readonly period: Period;
  pointAt(description: string | undefined): void;
}

/** One stop for the Tab key, however many bars it has. */
export function Bars({ agent, timeline: { bars, piles }, period, pointAt }: Props): JSX.Element {
  const nowMs = useNow(REDRAW_MS);
  return (
    <>
      <div
        class="bars"
        role="toolbar"
        aria-label={`Attempts of ${printable(agent) || 'no agent'}`}
        onKeyDown={moveFocus}
      >
        {bars.map((bar, index) => {
          const left = Math.min(placeOf(bar.startMs, period), 100 - NARROWEST_BAR * 100);
          const description = describe(bar, nowMs);
          return (
            <Link
              key={`${bar.id} ${bar.attempt}`}
              href={taskHref(bar.id)}
              class="mark"
              data-kind={bar.finishMs === null ? 'pending' : bar.result}
              style={{
                gridRow: bar.row + 1,
                left: `${left}%`,
                width: `${Math.max(placeOf(bar.finishMs ?? nowMs, period) - left, NARROWEST_BAR * 100)}%`,
              }}
              tabIndex={index === bars.length - 1 ? 0 : -1}
              aria-label={description}
              onFocus={() => pointAt(description)}
              onPointerEnter={() => pointAt(description)}
              onBlur={() => pointAt(undefined)}
              onPointerLeave={() => pointAt(undefined)}
            />
          );
        })}
      </div>
      {piles.length > 0 && (
        <p class="piles" style={{ gridTemplateColumns: `repeat(${PILES}, minmax(0, 1fr))` }}>
          {piles.map(({ place, total, failed }) => (
            <span
              key={place}
              style={{ gridColumn: place + 1 }}
              data-tone={failed > 0 ? 'failed' : 'other'}
              title={`${plural(total, 'more attempt')}, ${failed} of them failed`}
            >
              +{total}
            </span>
          ))}
        </p>
      )}
    </>
  );
}

function describe({ id, attempt, title, status, result, startMs, finishMs }: Bar, nowMs: number): string {
  const state = status === 'open' && result !== 'other' ? `${result}, not closed` : status;
  const length = `${span((finishMs ?? nowMs) - startMs)} from ${dayAndClock(startMs)}`;
  return [id, attempt > 1 && `attempt ${attempt}`, state, length, title].filter(Boolean).join(' · ');
}

function moveFocus(event: KeyboardEvent): void {
  const bar = event.target as HTMLElement;
  const targets: Record<string, Element | null | undefined> = {
    ArrowLeft: bar.previousElementSibling,
    ArrowRight: bar.nextElementSibling,
    Home: bar.parentElement?.firstElementChild,
    End: bar.parentElement?.lastElementChild,
  };
  const target = targets[event.key];
  if (!(target instanceof HTMLElement) || event.altKey) return;
  event.preventDefault();
  target.focus();
}
