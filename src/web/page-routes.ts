import { Hono } from 'hono';
import { appPage } from './plain-pages.js';

/** The built page by file name, which scripts/build-servers.mts puts into the bundle. No request reads a file. */
declare const PAGE_FILES: Record<keyof typeof TYPES, string>;

const TYPES = {
  'script.js': 'text/javascript; charset=utf-8',
  'style.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

export function pageRoutes(): Hono {
  const app = new Hono()
    .on('GET', ['/', '/tasks/:id', '/tasks/:id/'], (c) => c.html(appPage()))
    .on('GET', ['/tasks', '/tasks/'], (c) => c.redirect('/'));
  for (const name of Object.keys(TYPES) as (keyof typeof TYPES)[]) {
    app.get(`/${name}`, (c) => c.body(PAGE_FILES[name], 200, { 'Content-Type': TYPES[name] }));
  }
  return app;
}
