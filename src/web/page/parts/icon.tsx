import type { JSX } from 'preact';
import type { Tone } from '../../views/task-row.js';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

/** Strokes on a grid of 16. Each state has a shape of its own, so that none is told by colour alone. */
const PATHS = {
  needs_answer: `${RING}M6.25 6.5a1.75 1.75 0 1 1 2.6 1.5C8.3 8.35 8 8.6 8 9.25M8 11.5v.01`,
  crashed_with_deliverable: 'M9 1.5L3 9h4.5L7 14.5L13 7H8.5z',
  needs_review: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.25 10.25L14 14',
  awaiting_adjudication:
    'M1.5 8C3 5 5.2 3.5 8 3.5S13 5 14.5 8C13 11 10.8 12.5 8 12.5S3 11 1.5 8M8 6.25a1.75 1.75 0 1 0 0 3.5a1.75 1.75 0 0 0 0-3.5',
  failed_or_crashed: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  done_not_closed: `${RING}M5.25 8.25l2 2l3.5-4`,
  stalled: 'M4 2h8M4 14h8M5 2v2.5L8 8l3-3.5V2M5 14v-2.5L8 8l3 3.5V14',
  waiting: 'M6 3v10M10 3v10',
  not_started: 'M3 3h10v10H3z',
  pending: `${RING}M8 4.75V8l2.25 1.5`,
  closed: 'M2 3h12v3H2zM3 6v7h10V6M6.5 9h3',
  unmerged:
    'M4.5 2v8.5M4.5 10.5a1.75 1.75 0 1 0 0 3.5a1.75 1.75 0 0 0 0-3.5M11.5 2.5a1.75 1.75 0 1 0 0 3.5a1.75 1.75 0 0 0 0-3.5M11.5 6c0 3.5-2 5.5-5.25 6.25',
  succeeded: 'M3 8.5l3.25 3.25L13 4.5',
  failed: 'M4 4l8 8M12 4l-8 8',
  other: 'M3.5 8h9',
  held: `${RING}M6.25 5.75v4.5M9.75 5.75v4.5`,
  refused: `${RING}M3.6 3.6l8.8 8.8`,
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3.25V2.5h-8v8h.75',
  back: 'M13 8H3M7 4L3 8l4 4',
} satisfies Record<Tone, string> & Record<string, string>;

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface BadgeProps {
  readonly tone: Tone;
  readonly icon?: keyof typeof PATHS;
  readonly children: string;
}

export function Badge({ tone, icon = tone, children }: BadgeProps): JSX.Element {
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={icon} />
      {children}
    </span>
  );
}
