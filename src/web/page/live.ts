import { useEffect, useState } from 'preact/hooks';

export interface Problem {
  /** The library's error code, or `unreachable`, or `refused`. */
  readonly code: string;
  readonly message: string;
  /** When the data on the page was last known to be right. */
  readonly sinceMs: number | undefined;
}

/** After a problem, `data` is the last that came. */
export interface Live<Data> {
  readonly data?: Data;
  readonly problem?: Problem;
}

const EVERY_MS = 750;
const HIDDEN_EVERY_MS = 15_000;
const ANSWER_TIMEOUT_MS = 8000;

/**
 * Asks again and again; an answer that has not changed is a bodiless 304. Unlike a stream, this holds none of a
 * browser's six connections, needs nothing of a proxy, and notices a server that hangs.
 */
export function useLive<Data>(url: string): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    const stop = new AbortController();
    void poll<Data>(url, stop.signal, (news) => setLive(({ data }) => ({ data, ...news })));
    return () => stop.abort();
  }, [url]);
  return live;
}

async function poll<Data>(url: string, stop: AbortSignal, tell: (news: Live<Data>) => void): Promise<void> {
  let shown: string | undefined;
  let sinceMs: number | undefined;
  while (!stop.aborted) {
    const answer = await ask(url);
    if (stop.aborted) return;
    if (typeof answer !== 'string') tell({ problem: { ...answer, sinceMs } });
    else if (answer !== shown) tell({ data: JSON.parse(answer) });
    shown = typeof answer === 'string' ? answer : undefined;
    if (shown !== undefined) sinceMs = Date.now();
    await pause();
  }
}

async function ask(url: string): Promise<string | Omit<Problem, 'sinceMs'>> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS), redirect: 'error' });
    if (response.ok) return await response.text();
    if (response.status === 401) return { code: 'refused', message: await response.text() };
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
