import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './icon.js';

const CONFIRM_MS = 1500;

export function Command({ children: command }: { children: string }): JSX.Element {
  const code = useRef<HTMLElement>(null);
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(() => setCopied(false), CONFIRM_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);

  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setCopied(true);
    } catch {
      // Over plain HTTP from another machine there is no clipboard API. If this fails too, the text stays selected.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setCopied(document.execCommand('copy'));
    }
  };
  return (
    <span class="command">
      <code ref={code}>{command}</code>
      <button type="button" onClick={copy} aria-label={`Copy ${command}`} title="Copy">
        <Icon name={isCopied ? 'succeeded' : 'copy'} />
      </button>
      <span class="unseen" aria-live="polite">
        {isCopied && 'Copied'}
      </span>
    </span>
  );
}
