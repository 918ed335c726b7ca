import { fileURLToPath } from 'node:url';
import cookies from '@fastify/cookie';
import files from '@fastify/static';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import type { Database } from '../db/database.ts';
import { authenticate, revokeToken } from '../domain/tokens/queries.ts';
import { browserMs, redeemSignInCode } from '../domain/tokens/sign-in.ts';

// A browser holds its token in two halves. One is a cookie, which no script can read. The other is in the page's own
// storage and comes as a header, which no other site can send, and which a server on another port of this host,
// though it is sent the cookie, never sees.

const pageHeader = 'x-watchbill-page';
const halfLength = 24;

const headers = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** By port, so that two Watchbills on one host do not sign each other out. */
function getCookieName({ port }: FastifyRequest): string {
  return `watchbill_${port ?? ''}`;
}

export function getBrowserSecret(request: FastifyRequest): string | undefined {
  const half = request.headers[pageHeader];
  if (typeof half !== 'string') return undefined;
  return `${request.server.parseCookie(request.headers.cookie ?? '')[getCookieName(request)]}${half}`;
}

export async function serveDashboard(app: FastifyInstance, database: Database): Promise<void> {
  await app.register(cookies, { hook: false });
  await app.register(files, {
    root: fileURLToPath(new URL('../../dist/web', import.meta.url)),
    wildcard: false,
    // The API is served even if the page has not been built.
    suppressWarning: true,
    cacheControl: false,
    setHeaders(reply, path) {
      // The other files' names hold a hash of their content.
      reply.headers({
        ...headers,
        'cache-control': path.endsWith('.html') ? 'no-cache' : 'max-age=31536000, immutable',
      });
    },
  });

  app.post<{ Body: { code?: unknown } | null }>('/sign-in', { bodyLimit: 1_000 }, async (request, reply) => {
    const code = request.body?.code;
    const token = typeof code === 'string' && (await database.transaction((tx) => redeemSignInCode(tx, code)));
    if (!token)
      throw new WatchbillError(
        'unauthenticated',
        'This link has been used, or is over an hour old. `watchbill open` makes another.',
      );
    const secure = request.headers.origin?.startsWith('https:') === true;
    const options = { httpOnly: true, sameSite: 'strict', secure, path: '/', maxAge: browserMs / 1_000 } as const;
    return reply
      .header('set-cookie', app.serializeCookie(getCookieName(request), token.slice(0, halfLength), options))
      .send({ page: token.slice(halfLength) });
  });

  app.post('/sign-out', async (request) => {
    const caller = await authenticate(database, getBrowserSecret(request) ?? '');
    if (caller) await database.transaction((tx) => revokeToken(tx, caller.tokenId));
    return {};
  });
}
