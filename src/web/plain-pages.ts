import type { Context } from 'hono';
import { html } from 'hono/html';

// The documents that the server writes itself. `html` escapes whatever is put into them.

type Markup = ReturnType<typeof html>;

/** What these pages load. They tell nothing of the ledger, so they need no token. */
export const LOOKS = ['/style.css', '/icon.svg'];

export function wantsPage(c: Context): boolean {
  return c.req.header('Accept')?.includes('text/html') === true;
}

export function appPage(): Markup {
  return documentOf(html`<script type="module" src="/script.js"></script>
<noscript>The dashboard needs JavaScript. <a href="/api/status">The open tasks as JSON</a> do not.</noscript>`);
}

/** It leads to the address that was asked for, with its filters. */
export function tokenPage(query: URLSearchParams): Markup {
  const filters = [...query].filter(([name]) => name !== 'token');
  return documentOf(html`<main><form class="card door">
<img src="/icon.svg" alt="" width="40" height="40">
<h1>This dashboard needs its token</h1>
<p class="muted">It is the <code>WATCHER_TOKEN</code> or <code>--token</code> with which <code>watcher serve</code> was started.</p>
${filters.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
<input type="password" name="token" aria-label="Token" placeholder="Token" autocomplete="current-password" required autofocus>
${query.has('token') && html`<p role="alert" data-tone="failed">That is not the token.</p>`}
<button>Open the dashboard</button>
</form></main>`);
}

export function notFoundPage(): Markup {
  return documentOf(html`<main><section class="card door">
<img src="/icon.svg" alt="" width="40" height="40">
<h1>There is no such page</h1>
<a href="/">Go to the tasks</a>
</section></main>`);
}

function documentOf(body: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>watcher</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/style.css">
</head>
<body>${body}</body>
</html>
`;
}
