import type { MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import { type Access, isOwnName } from './access.js';
import { LOOKS, tokenPage, wantsPage } from './plain-pages.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

/** What every request passes before it reaches a route. */
export function guards(access: Access): MiddlewareHandler[] {
  return [headers, ownHostOnly(access), readOnly, ...(access.token ? [tokenOnly(access.token)] : [])];
}

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: SELF,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  // These ask for HTTPS: over plain HTTP a browser complains of them, and behind a proxy they are the proxy's to set.
  strictTransportSecurity: false,
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
});

function ownHostOnly(access: Access): MiddlewareHandler {
  return async (c, next) =>
    isOwnName(new URL(c.req.url).hostname, access)
      ? next()
      : c.text(
          'This dashboard does not answer to that host name. `watcher serve --allow-host NAME` adds one.\n',
          403,
        );
}

const readOnly: MiddlewareHandler = async (c, next) =>
  ['GET', 'HEAD'].includes(c.req.method)
    ? next()
    : c.text('This dashboard is read-only.\n', 405, { Allow: 'GET, HEAD' });

/** A program sends the token as a header. A browser brings it once in the address, and trades it for a cookie. */
function tokenOnly(token: string): MiddlewareHandler {
  const isRight = async (given: string | undefined): Promise<boolean> =>
    given !== undefined && timingSafeEqual(token, given);

  return async (c, next) => {
    const url = new URL(c.req.url);
    // A browser keeps one set of cookies for all of a host's ports.
    const cookie = `watcher_token_${url.port}`;
    const bearer = c.req.header('Authorization')?.match(/^Bearer +(\S+)$/i)?.[1];
    const given = url.searchParams.get('token');
    // A token has no spaces, but a query turns its plus signs into them, and a pasted one may bring some.
    if ((await isRight(given?.replaceAll(' ', '+'))) || (await isRight(given?.trim()))) {
      setCookie(c, cookie, token, { httpOnly: true, sameSite: 'Lax' });
      if (!wantsPage(c)) return next();
      url.searchParams.delete('token');
      return c.redirect(url.pathname.replace(/^\/+/, '/') + url.search, 303);
    }
    if (LOOKS.includes(url.pathname) || (await isRight(bearer ?? getCookie(c, cookie)))) return next();
    c.header('WWW-Authenticate', 'Bearer');
    if (wantsPage(c)) return c.html(tokenPage(url.searchParams), 401);
    return c.text(
      'This dashboard needs its token. Add ?token=TOKEN to the address, or send "Authorization: Bearer TOKEN".\n',
      401,
    );
  };
}
