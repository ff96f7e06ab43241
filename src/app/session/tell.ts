import { damageWarnings } from '../../domain/damage.js';
import { briefing } from '../../views/briefing.js';
import {
  countsAsTold,
  type Memory,
  NO_MEMORY,
  newsFor,
  type Occasion,
  remember,
  wakeUpText,
} from '../../views/news.js';
import type { StatusReport } from '../../views/status-report.js';
import { briefingStyle } from '../briefing.js';
import type { Context } from '../context.js';
import { status } from '../status.js';
import { withMemory } from './memory.js';

export interface Listener {
  readonly session: string;
  readonly occasion: Occasion;
  /** How the agent starts this tool. */
  readonly program: string;
}

/** What a session has not had yet, which it is then taken to have had. Empty if there is nothing. */
export async function tell(context: Context, listener: Listener): Promise<string> {
  const report = await status(context);
  const { result: text, saved } = await withMemory(context.workspace, listener.session, (memory) =>
    compose(context, listener, report, listener.occasion === 'start' ? undefined : memory),
  );
  // With no way to remember it, the same news would hold every stop. The next prompt repeats it instead.
  return saved || listener.occasion !== 'stop' ? text : '';
}

function compose(
  context: Context,
  listener: Listener,
  report: StatusReport,
  known: Memory | undefined,
): [string, Memory] {
  const { session, program } = listener;
  // A session that we know nothing of may have had nothing.
  const occasion = listener.occasion === 'prompt' && !known ? 'start' : listener.occasion;
  const memory = known ?? NO_MEMORY;
  const news = newsFor(session, occasion, memory, report.tasks);
  if (occasion === 'wake') {
    const text = news.length > 0 ? wakeUpText(news, program) : '';
    return [text, { ...memory, woken: remember(memory.woken, news, report.tasks) }];
  }

  const damage = occasion === 'stop' ? memory.damage : damageWarnings(context.ledger.damage());
  const freshDamage = damage.filter((warning) => !memory.damage.includes(warning));
  const style = { ...briefingStyle(context, { program }), onlyNews: occasion !== 'start' };
  const { text, shown } = briefing({ ...report, tasks: news }, freshDamage, style);
  return [
    text.trimEnd(),
    { ...memory, told: remember(memory.told, countsAsTold(news, shown), report.tasks), damage },
  ];
}
