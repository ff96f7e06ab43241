import * as field from '../domain/input/fields.js';

// A script knows no command. At each Tab it hands the line to `watcher completion SHELL --line`, and gets back either
// `FILES` or one suggestion a line. Neither the line nor the answer is ever evaluated, which is why the scripts are our
// own: those of tabtab and @bomb.sh/tab pass them through `eval`.

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** No suggestion can be this. */
export const FILES = '/files';

export interface CompletionReport {
  shell: Shell;
  script: string;
  warnings: string[];
}

const SCRIPTS: Record<Shell, string> = {
  // For bash 3.2 too, which macOS has. That has no compopt, so there it offers files wherever nothing else fits.
  bash: `_watcher() {
  local rest
  COMPREPLY=()
  compopt +o default 2>/dev/null
  while IFS= read -r rest; do
    if [[ $rest == ${FILES} ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$2$rest"); fi
  done < <(command watcher completion bash --line="\${COMP_LINE:0:COMP_POINT}" 2>/dev/null </dev/null)
}
complete -o default -F _watcher watcher
`,
  zsh: `#compdef watcher
_watcher() {
  local line="\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
  local -a suggestions
  suggestions=(\${(f)"$(command watcher completion zsh --line="$line" 2>/dev/null </dev/null)"})
  if [[ $suggestions[1] == ${FILES} ]]; then
    compset -P '--[^=]#='
    _files
  else
    _describe watcher suggestions
  fi
}
if [[ $funcstack[1] == _watcher ]]; then _watcher "$@"; else compdef _watcher watcher; fi
`,
  fish: `function __watcher_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l suggestions (command watcher completion fish --line="$line" 2>/dev/null </dev/null)
    if test "$suggestions[1]" = ${FILES}
        __fish_complete_path (commandline --current-token --cut-at-cursor)
    else
        string join -- \\n $suggestions
    end
end
complete --command watcher --erase
complete --command watcher --no-files --arguments '(__watcher_complete)'
`,
};

export function completion(given: string): CompletionReport {
  const shell = field.validate(field.wordOf(SHELLS), given, 'the shell ');
  return { shell, script: SCRIPTS[shell], warnings: [] };
}
