import { Hono } from 'hono';

/** The built page by file name, which scripts/build-servers.mts puts into the bundle. No request reads a file. */
declare const PAGE_FILES: Record<keyof typeof TYPES, string>;

const TYPES = {
  'script.js': 'text/javascript; charset=utf-8',
  'style.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

const SHELL = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>watcher</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/style.css">
<script type="module" src="/script.js"></script>
</head>
<body><noscript>The dashboard needs JavaScript. <a href="/api/status">The open tasks as JSON</a> do not.</noscript></body>
</html>
`;

export function pageRoutes(): Hono {
  const app = new Hono().on('GET', ['/', '/tasks/:id'], (c) => c.html(SHELL));
  for (const name of Object.keys(TYPES) as (keyof typeof TYPES)[]) {
    app.get(`/${name}`, (c) => c.body(PAGE_FILES[name], 200, { 'Content-Type': TYPES[name] }));
  }
  return app;
}
