import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CLIENT_NAMES, CLIENTS } from '../../clients/clients.js';
import { findProjectDir } from '../../clients/settings/wiring.js';
import {
  type InstallReport,
  installHooks,
  installSkill,
  type SkillReport,
  uninstallHooks,
  uninstallSkill,
} from '../../hooks/install.js';
import { oneLine } from '../../views/text.js';
import { type CommonFlags, defineCommand, exampleText } from '../command.js';
import { printReport } from '../output.js';

const CLIENT_FLAG = ['--client <name>', `required: ${CLIENT_NAMES.join(', ')}`] as const;

const EDITS = {
  install: {
    description: "add the hooks to a client's settings, and keep all else in them",
    done: 'installed in',
    notNeeded: 'are already installed in',
  },
  uninstall: {
    description: "take the hooks out of a client's settings, and keep all else in them",
    done: 'removed from',
    notNeeded: 'are not installed in',
  },
};

type Edit = keyof typeof EDITS;

interface EditFlags {
  client?: string;
  scope?: string;
  dryRun?: boolean;
  skill?: boolean;
}

export function addHook(program: Command): void {
  const hook = program
    .command('hook')
    .description("put the briefing and the news in an agent client's context")
    .addHelpText('after', exampleText(['watcher hook install --client claude']));
  addEdit(hook, 'install');
  addEdit(hook, 'uninstall');

  // Here for its help alone: the launcher hands `hook run` straight to src/hooks/start.ts.
  hook
    .command('run')
    .description("what the client calls, with the event's JSON on standard input; it never fails")
    .option(...CLIENT_FLAG)
    .option('-C <dir>', 'the workspace')
    .option('--wired', 'all the hooks of `hook install` are in place, so one may leave its work to another')
    .option('--plugin', 'the plugin calls; of it and the hooks in the settings, only the first acts')
    .addHelpText(
      'after',
      exampleText([`echo '{"hook_event_name":"SessionStart"}' | watcher hook run --client claude`]),
    );
}

function addEdit(hook: Command, edit: Edit): void {
  const examples = [
    `watcher hook ${edit} --client claude`,
    `watcher hook ${edit} --client codex --scope user --dry-run`,
  ];
  const defined = defineCommand(hook, edit, EDITS[edit].description, examples)
    .option(...CLIENT_FLAG)
    .option('--scope <scope>', 'project (the default) or user')
    .option('--dry-run', 'say what would change, and write nothing');
  if (edit === 'install')
    defined.option('--skill', 'also add a short skill that teaches the agent to delegate');
  defined.action((flags: EditFlags, command: Command) => {
    const { C: dir, json = false } = command.optsWithGlobals<CommonFlags>();
    const projectDir = dir === undefined ? findProjectDir(process.cwd()) : resolve(dir);
    const request = { client: flags.client, scope: flags.scope, dry_run: flags.dryRun };
    const hooks = (edit === 'install' ? installHooks : uninstallHooks)(request, projectDir);
    const skill = edit === 'install' ? installSkill(hooks, flags.skill === true) : uninstallSkill(hooks);
    printReport({ json }, { ...hooks, skill }, () =>
      [...describe(hooks, edit), ...describeSkill(skill, edit, flags)].map(oneLine),
    );
  });
}

function describeSkill({ path, state }: SkillReport, edit: Edit, { skill, dryRun }: EditFlags): string[] {
  if (state === 'installed') return [`The skill ${dryRun ? 'would be' : 'is'} in ${path}.`];
  if (state === 'removed') return [`The skill ${dryRun ? 'would be' : 'was'} removed from ${path}.`];
  if (state === 'foreign') return skill ? [`${path} is not watcher's, and was left as it is.`] : [];
  return edit === 'install'
    ? ['To teach the agent to delegate with watcher, run this again with --skill.']
    : [];
}

function describe(
  { client, settings_path, changed, dry_run, hooks, approvals }: InstallReport,
  edit: Edit,
): string[] {
  const { done, notNeeded } = EDITS[edit];
  const outcome = changed ? `${dry_run ? 'would be' : 'were'} ${done}` : notNeeded;
  const listing = dry_run && changed ? hooks.map(({ event, command }) => `${event}: ${command}`) : [];
  return [`The hooks for ${CLIENTS[client].title} ${outcome} ${settings_path}.`, ...listing, ...approvals];
}
