import type { Command } from 'commander';
import { assert } from '../../domain/errors.js';
import { openWatcher } from '../../index.js';
import { type CommonFlags, defineCommand, programTo } from '../command.js';
import { stopSignal } from '../signals.js';
import { warn } from '../terminal/terminal.js';

export function addMcp(program: Command): void {
  defineCommand(program, 'mcp', 'offer the ledger to an agent as MCP tools, on standard input and output', [
    'claude mcp add watcher -- watcher mcp',
    'codex mcp add watcher -- watcher mcp',
    'gemini mcp add watcher watcher mcp',
  ]).action(async (_flags, command: Command) => {
    const { C: workspace } = command.optsWithGlobals<CommonFlags>();
    if (process.stdin.isTTY)
      warn('this waits for an MCP client; `watcher mcp --help` shows how to add it to one');
    const version = program.version();
    assert(version, 'the program has a version');
    const { serveMcp } = await import('../../mcp/server.js');
    await serveMcp({
      open: (options) => openWatcher({ workspace, program: programTo(workspace), ...options }),
      version,
      signal: stopSignal(),
      warn,
    });
  });
}
