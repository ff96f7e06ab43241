import { agenda, tasksIn } from '../../views/agenda.js';
import type { StatusReport } from '../../views/status-report.js';
import { describeTopics } from '../../views/topics.js';
import { toCopy, wrap } from '../terminal/layout.js';
import type { StatusStyle } from './status-parts.js';
import { overdueAndHeld, repoColumn, sectionLines, taskWarnings } from './status-parts.js';

/** `watcher status`: a table for each topic with what to do about it, what is held, and the totals. */
export function taskTable(report: StatusReport, style: StatusStyle): string[] {
  const tasks = tasksIn(report);
  const held = overdueAndHeld(report, style);
  const totals = describeTopics(report.topics);
  if (totals === '') return [...held, ...nothingToShow(report, style)];

  const repo = repoColumn(tasks, style.workspace);
  const hidden = report.counts.open + report.counts.closed - report.tasks.length;
  const isFiltered = style.isFiltered || hidden > 0;
  const footer = [
    ...taskWarnings(tasks, style.program),
    `${totals}.${hidden > 0 ? ` ${hidden} not shown.` : ''}`,
  ];
  return [
    ...agenda(tasks).flatMap((section) => sectionLines(section, repo, { ...style, isFiltered })),
    ...held,
    ...footer.flatMap((line) => wrap(line, style.screen)),
  ];
}

function nothingToShow({ warnings }: StatusReport, { isFiltered, program, screen }: StatusStyle): string[] {
  if (isFiltered) return ['No task matches.'];
  if (warnings.length > 0) return wrap('No open task was found, but see the warnings.', screen);
  return [
    ...toCopy('No open tasks. Start one with:', `${program} run ID -- COMMAND`, screen),
    ...toCopy('A dispatcher adds one with:', `${program} record ID --agent NAME`, screen),
  ];
}
