import { createReadStream, statSync } from 'node:fs';
import type { Command } from 'commander';
import { LANGUAGES, type Language, reportTemplate } from '../../domain/gate/template.js';
import { validate, wordOf } from '../../domain/input/fields.js';
import { LIMITS } from '../../domain/limits.js';
import type { VerifyReport } from '../../index.js';
import { type VerifyOptions, WatcherError } from '../../index.js';
import type { Invocation } from '../command.js';
import { type CommonFlags, defineCommand, reporting } from '../command.js';
import { EXIT_NO, printReport } from '../output.js';
import { factLines, verdictLines } from '../screens/verdict-text.js';
import { interruptible } from '../signals.js';

export const REPORT_FLAG = [
  '--report <file>',
  "a note or JSON in place of the attempt's result.json; - for standard input",
] as const;

interface Flags {
  report?: string;
  template?: string | true;
  lang?: string;
}

export function addVerify(program: Command): void {
  defineCommand(
    program,
    'verify',
    "judge a task's report on the facts, and store nothing; exit 1 unless it is accepted",
    ['watcher verify t1', 'watcher verify t1 --report note.md --json', 'watcher verify --template --lang ko'],
  )
    .argument('[id]', 'the task (default: WATCHER_TASK_ID)')
    .option(...REPORT_FLAG)
    .option('--template [language]', "print the instruction for a worker's prompt")
    .option('--lang <language>', `of the template and the remedies: ${LANGUAGES.join(', ')} (default: en)`)
    .action(async function (this: Command, _id, flags: Flags) {
      if (flags.template) printTemplate(flags, this.optsWithGlobals<CommonFlags>().json ?? false);
      else
        await reporting(verify, (report, screen) => [
          ...verdictLines(report, screen),
          ...factLines(report, screen),
        ]).call(this);
    });
}

async function verify(
  { watcher, flags }: Invocation<Flags>,
  id = process.env.WATCHER_TASK_ID,
): Promise<VerifyReport> {
  if (!id)
    throw new WatcherError('bad_input', 'no task: give its id, or set WATCHER_TASK_ID as `watcher run` does');
  const source = await reportSource(flags.report);
  const lang = flags.lang === undefined ? undefined : languageOf(flags.lang);
  const report = await interruptible((signal) => watcher.verify(id, { ...source, lang, signal }));
  if (!report.accepted) process.exitCode = EXIT_NO;
  return report;
}

function languageOf(name: string | undefined): Language {
  return validate(wordOf(LANGUAGES), name, 'the language: ');
}

function printTemplate({ template, lang }: Flags, json: boolean): void {
  const language = languageOf(lang ?? (template === true ? 'en' : template));
  printReport({ json }, { template: reportTemplate(language), warnings: [] }, (report) => [
    report.template.trimEnd(),
  ]);
}

export async function reportSource(flag: string | undefined): Promise<VerifyOptions> {
  if (flag === undefined) return {};
  // `--report <(...)` and `/dev/stdin` are pipes that the caller is feeding, unlike a FIFO in a worker's folder.
  const isPipe = /^\/(dev|proc)\//.test(flag) && statSync(flag, { throwIfNoEntry: false })?.isFIFO();
  if (flag !== '-' && flag !== '/dev/stdin' && !isPipe) return { report_path: flag };
  let report = '';
  for await (const text of (isPipe ? createReadStream(flag) : process.stdin).setEncoding('utf8')) {
    report += text;
    // Enough for the gate to say that it is too large.
    if (report.length > LIMITS.reportBytes) break;
  }
  return { report };
}
