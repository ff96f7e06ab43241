import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { messageOf, WatcherError } from '../domain/errors.js';
import type { ErrorCode, StatusOptions } from '../index.js';
import { tasksIn } from '../views/agenda.js';
import { repoNamer } from '../views/repos.js';
import type { Access } from './access.js';
import { guards } from './guards.js';
import { pageRoutes } from './page-routes.js';
import { notFoundPage, wantsPage } from './plain-pages.js';
import type { Readings, Sources } from './readings.js';
import { type ActivityQuery, activity } from './views/activity.js';
import { filesOf } from './views/files.js';
import { type Filters, readFilters } from './views/filters.js';
import { namesIn } from './views/matching.js';
import { METRICS_TYPE, metrics, PERIODS_MS } from './views/metrics.js';
import { taskIn } from './views/one-task.js';
import { needsHistory, overview } from './views/overview.js';
import { taskPage } from './views/task-page.js';

type Query = Readonly<Record<string, string>>;

const FLAG_VALUES = new Map([
  ['', true],
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

const HTTP_STATUSES: Partial<Record<ErrorCode, 400 | 404 | 503>> = {
  bad_input: 400,
  unknown_task: 404,
  store_unavailable: 503,
  newer_format: 503,
};

/** `/api/status` and `/metrics` are for other programs. `/data` is the page's own, and changes with it. */
export function routes({ watcher, inspector, program }: Sources, readings: Readings, access: Access): Hono {
  return new Hono()
    .use(...guards(access))
    .use(etag(), async (c, next) => {
      c.header('Cache-Control', 'private, no-cache');
      await next();
    })
    .route('/', pageRoutes())
    .use(async (c, next) => {
      await next();
      c.res = new Response(inspector.secrets().maskFile(await c.res.text()), c.res);
    })
    .get('/api/status', async (c) => c.json(await watcher.status(statusOptionsOf(c.req.query()))))
    .get('/metrics', async (c) => {
      const periods = [];
      for (const since of Object.keys(PERIODS_MS))
        periods.push({ period: since, agents: (await watcher.stats({ since, limit: 0 })).agents });
      const text = metrics(await watcher.status(), await readings.recent(), periods, Date.now());
      return c.body(text, 200, { 'Content-Type': METRICS_TYPE });
    })
    .get('/data/overview', async (c) => {
      const filters = readFilters(c.req.query());
      const status = await readings.status();
      const sources = {
        workspace: watcher.workspace,
        program,
        status,
        isEmpty: status.counts.open === 0 && (await readings.lastEvent()) === undefined,
        refusals: await readings.refusals(filters.range),
        // The open tasks do not wait for history.
        closed: needsHistory(status, filters) ? (await readings.recent()).closed : [],
        lookUp: (ids: readonly string[]) => readings.tasks(ids),
      };
      return c.json(await overview(sources, filters));
    })
    .get('/data/activity', async (c) => {
      const query = activityQuery(c.req.query(), Date.now());
      const report = await readings.period(query.range, query.repo);
      if (!report) return c.json(null);
      // The first tab does not wait for history, so it has the repositories of the closed tasks from here.
      const known = [...tasksIn(await readings.status()), ...(await readings.recent()).closed];
      return c.json({
        ...activity(report, query),
        repos: namesIn(known, repoNamer(known, watcher.workspace)),
      });
    })
    .get('/data/tasks/:id', async (c) => {
      const report = await watcher.status(c.req.param('id'));
      const { workspace } = watcher;
      const files = filesOf(report, workspace);
      const dossier = await readings.dossier(
        taskIn(report).task_id,
        files.map(({ path }) => path),
      );
      return c.json(
        taskPage({ workspace, program, report, files, dossier, dryRun: await readings.dryRun(report) }),
      );
    })
    .get('/data/tasks/:id/diff', async (c) => c.json(await readings.diff(c.req.param('id'))))
    .notFound((c) =>
      wantsPage(c)
        ? c.html(notFoundPage(), 404)
        : c.text('There is no such page. The dashboard is at /.\n', 404),
    )
    .onError((error, c) => {
      const code = error instanceof WatcherError ? error.code : undefined;
      const status = (code && HTTP_STATUSES[code]) ?? 500;
      return c.json({ error: { code: code ?? 'internal', message: messageOf(error) } }, status);
    });
}

/** Only gives the values their types. The library judges them, and names an unknown key. */
function statusOptionsOf({ token: _, id, all, limit, ...rest }: Query): StatusOptions {
  return {
    task_id: id,
    all: all === undefined ? undefined : (FLAG_VALUES.get(all) ?? all),
    limit: limit !== undefined && /^\d+$/.test(limit) ? Number(limit) : limit,
    ...rest,
  } as StatusOptions;
}

function activityQuery(query: Query, nowMs: number): ActivityQuery & Filters {
  return { ...readFilters(query), nowMs, zoneOffsetMs: ((Number(query.zone) || 0) % (24 * 60)) * 60_000 };
}
