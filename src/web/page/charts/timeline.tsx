import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { plural, span } from '../../../views/text.js';
import type { Activity } from '../../views/activity.js';
import { type Bar, type Lane, NARROWEST_BAR, type Period } from '../../views/timeline.js';
import { Link, taskHref } from '../navigation.js';
import { numeral } from '../parts/text.js';
import { dayAndClock, useNow } from '../parts/time.js';
import { Axis, placeOf } from './axis.js';

const KINDS: Record<Bar['kind'], string> = {
  succeeded: 'succeeded',
  failed: 'failed',
  other: 'other',
  attention: 'needs attention',
  pending: 'pending',
};
const REDRAW_MS = 10_000;

export function Timeline({ activity }: { activity: Activity }): JSX.Element {
  const { lanes, omitted } = activity.timeline;
  const [pointedAt, pointAt] = useState<string | undefined>(undefined);
  const nowMs = useNow(REDRAW_MS);
  if (lanes.length === 0) return <p class="quiet">No attempt in this period.</p>;
  return (
    <div class="chart">
      <div class="plot timeline">
        <Axis activity={activity} />
        {lanes.map((lane) => (
          <AgentLane key={lane.agent} lane={lane} period={activity} nowMs={nowMs} pointAt={pointAt} />
        ))}
      </div>
      <ul class="legend">
        {Object.entries(KINDS).map(([kind, label]) => (
          <li key={kind}>
            <span class="mark" data-kind={kind} /> {label}
          </li>
        ))}
      </ul>
      <p class="readout">
        <bdi>
          {pointedAt ??
            (omitted > 0
              ? `${numeral(omitted)} more found no room. Filter, or take a shorter period.`
              : 'Each bar leads to its task. The arrow keys move along a lane.')}
        </bdi>
      </p>
    </div>
  );
}

interface LaneProps {
  readonly lane: Lane;
  readonly period: Period;
  readonly nowMs: number;
  pointAt(description: string | undefined): void;
}

/** One stop for the Tab key, however many bars it has. */
function AgentLane({ lane: { agent, total, bars }, period, nowMs, pointAt }: LaneProps): JSX.Element {
  const name = agent || 'unknown';
  return (
    <div class="lane">
      <p title={`${name}: ${plural(total, 'attempt')}`}>
        <bdi>{name}</bdi> <span class="muted">{numeral(total)}</span>
      </p>
      <div class="bars" role="toolbar" aria-label={`Attempts of ${name}`} onKeyDown={moveFocus}>
        {bars.map((bar, index) => {
          const left = placeOf(bar.startMs, period);
          const description = describe(bar, nowMs);
          return (
            <Link
              key={`${bar.id} ${bar.attempt}`}
              href={taskHref(bar.id)}
              class="mark"
              data-kind={bar.kind}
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
    </div>
  );
}

function describe({ id, attempt, title, state, startMs, finishMs }: Bar, nowMs: number): string {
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
