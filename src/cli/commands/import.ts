import type { Command } from 'commander';
import { plural } from '../../views/text.js';
import { defineCommand, reporting } from '../command.js';

export function addImport(program: Command): void {
  defineCommand(program, 'import', 'add what is new in a home-made ledger or in `log --json` output', [
    'watcher import old/pending-delegations.jsonl',
    'watcher -C old log --json | watcher -C new import -',
  ])
    .argument('<file>', 'one JSON object a line; - for standard input')
    .action(
      reporting(
        ({ watcher }, file: string) => watcher.import(file === '-' ? process.stdin : file),
        ({ imported, skipped }) => [
          `imported ${plural(imported, 'line')}${skipped > 0 ? `; ${skipped} already in the ledger` : ''}`,
        ],
      ),
    );
}
