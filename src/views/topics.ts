import type { Standing } from '../domain/detection/standing.js';
import { isAdverse } from '../domain/ledger/vocabulary.js';
import { type ByStanding, lookUp } from './groups.js';
import type { NextAction } from './next-command.js';

/** The sections of `status`, the digest, the briefing and the page, in their order. */
export const TOPICS = [
  'to_look_at',
  'went_wrong',
  'can_land',
  'merge_unknown',
  'under_way',
  'closed',
] as const;
export type Topic = (typeof TOPICS)[number];

/** A heading, and what follows a count. */
export const TOPIC_LABELS: Record<Topic, string> = {
  to_look_at: 'to look at',
  went_wrong: 'went wrong',
  can_land: 'can land',
  merge_unknown: 'merge unknown',
  under_way: 'under way',
  closed: 'closed',
};

const TOPIC_OF: ByStanding<Topic, [action: NextAction]> = {
  to_do: () => 'to_look_at',
  asking: () => 'to_look_at',
  needs_review: () => 'to_look_at',
  delivered: (_, action) =>
    action === 'retry' || action === 'close_as_failure' ? 'went_wrong' : 'to_look_at',
  stalled: () => 'went_wrong',
  interrupted: () => 'went_wrong',
  failed: () => 'went_wrong',
  rejected: () => 'went_wrong',
  judged: ({ review, isForLand, conflicts }) => {
    if (isAdverse(review.verdict) || conflicts) return 'went_wrong';
    return isForLand ? 'can_land' : 'to_look_at';
  },
  unmerged: ({ doubt, leave, conflicts }, action) => {
    if (doubt) return doubt !== 'outdated' && isAdverse(doubt.verdict) ? 'went_wrong' : 'to_look_at';
    if (leave || conflicts) return 'went_wrong';
    return action === 'land' ? 'can_land' : 'to_look_at';
  },
  merge_unknown: () => 'merge_unknown',
  reopened: () => 'under_way',
  queued: () => 'under_way',
  running: () => 'under_way',
  checking: () => 'under_way',
  closed: () => 'closed',
};

export function topicOf(standing: Standing, action: NextAction): Topic {
  return lookUp(TOPIC_OF, standing, action);
}

export function needsOwner(topic: Topic): boolean {
  return topic !== 'under_way' && topic !== 'closed';
}

/** "2 to look at, 8 can land" */
export function describeTopics(counts: Record<Topic, number>): string {
  return TOPICS.flatMap((topic) => (counts[topic] > 0 ? `${counts[topic]} ${TOPIC_LABELS[topic]}` : [])).join(
    ', ',
  );
}
