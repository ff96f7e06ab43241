import { useEffect, useState } from 'preact/hooks';

interface Trouble {
  /** The library's error code, or `unreachable`, or `refused`. */
  readonly code: string;
  readonly message: string;
}

export interface Problem extends Trouble {
  /** When the data on the page was last known to be right. */
  readonly sinceMs: number | undefined;
}

/** After a problem, `data` is the last that came. */
export interface Live<Data> {
  readonly data?: Data;
  /** The data answers an earlier address, since this one has had no answer yet. */
  readonly isOutdated?: boolean;
  readonly problem?: Problem;
}

const EVERY_MS = 750;
const HIDDEN_EVERY_MS = 15_000;
const ANSWER_TIMEOUT_MS = 8000;
const KEPT_ANSWERS = 30;

/** By address, so that Back finds the page as it was left, and as long. */
const answers = new Map<string, { readonly text: string; readonly data: unknown; readonly atMs: number }>();

/**
 * Asks again and again; an answer that has not changed is a bodiless 304. Unlike a stream, this holds none of a
 * browser's six connections, needs nothing of a proxy, and notices a server that hangs.
 */
export function useLive<Data>(url: string): Live<Data> {
  const [last, setLast] = useState<{ data?: unknown; trouble?: Trouble }>({});
  useEffect(() => {
    const stop = new AbortController();
    void poll(url, stop.signal, (news) => setLast(({ data }) => ({ data, ...news })));
    return () => stop.abort();
  }, [url]);
  const answer = answers.get(url);
  return {
    data: (answer ?? last).data as Data | undefined,
    isOutdated: !answer,
    problem: last.trouble && { ...last.trouble, sinceMs: answer?.atMs },
  };
}

async function poll(
  url: string,
  stop: AbortSignal,
  tell: (news: { data: unknown } | { trouble: Trouble }) => void,
): Promise<void> {
  let shown: string | Trouble | undefined;
  while (!stop.aborted) {
    const answer = await ask(url);
    if (stop.aborted) return;
    const news = typeof answer === 'string' ? { data: keep(url, answer) } : { trouble: answer };
    if (answer !== shown) tell(news);
    shown = answer;
    await pause();
  }
}

function keep(url: string, text: string): unknown {
  const known = answers.get(url);
  const data = known?.text === text ? known.data : JSON.parse(text);
  // A map is in the order of insertion, so the first is the one that was last asked for longest ago.
  answers.delete(url);
  answers.set(url, { text, data, atMs: Date.now() });
  for (const oldest of [...answers.keys()].slice(0, -KEPT_ANSWERS)) answers.delete(oldest);
  return data;
}

async function ask(url: string): Promise<string | Trouble> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS), redirect: 'error' });
    if (response.ok) return await response.text();
    if (response.status === 401) return { code: 'refused', message: 'Reload the page to give its token' };
    const { code, message } = (await response.json()).error;
    return { code, message };
  } catch {
    return { code: 'unreachable', message: 'Is watcher serve still running?' };
  }
}

/** A tab in the background asks seldom, and at once when it is looked at again. */
function pause(): Promise<void> {
  return new Promise((resume) => {
    const end = (): void => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', end);
      resume();
    };
    const timer = setTimeout(end, document.hidden ? HIDDEN_EVERY_MS : EVERY_MS);
    document.addEventListener('visibilitychange', end);
  });
}
