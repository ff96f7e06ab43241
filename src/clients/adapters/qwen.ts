import type { WorkerClient } from '../client.js';
import { claudeFormatReader, isInClaudeFormat } from '../output/claude-format.js';
import { fields, isObject } from '../output/fields.js';
import type { ToolNames } from '../output/tools.js';

const TOOLS: ToolNames = { shell: ['run_shell_command'], write: ['write_file', 'edit', 'replace'] };

export const qwen: WorkerClient = {
  title: 'Qwen Code',
  output: {
    recognises: (event) =>
      isInClaudeFormat(event) && ('qwen_code_version' in event || isObject(fields(event.stats).models)),
    reader: (run) => claudeFormatReader(run, TOOLS),
  },
};
