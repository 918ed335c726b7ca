import type { FastifyRequest } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import type { Database } from '../db/database.ts';
import { authenticate, type Bearer } from '../domain/tokens/queries.ts';
import { getBrowserSecret } from './dashboard.ts';
import { RecentTokens } from './recent-tokens.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Bearer;
  }
}

/** A hook that authenticates before the body is read, so an unauthenticated request costs at most one lookup. */
export function createAuthenticator(database: Database): (request: FastifyRequest) => Promise<void> {
  const recent = new RecentTokens(database);
  return async (request) => {
    const [, secret = getBrowserSecret(request)] = /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? '') ?? [];
    if (secret === undefined) {
      const remedy = 'Send "Authorization: Bearer <token>"; the owner’s is in owner.token in WATCHBILL_HOME.';
      throw new WatchbillError('unauthenticated', `The request has no token. ${remedy}`);
    }
    // A stream outlives the token cache's one second, so its token is always looked up.
    const caller = await (request.method === 'POST' ? recent.find(secret) : authenticate(database, secret));
    if (!caller) {
      const remedy = 'The owner can make another with `watchbill token add`.';
      throw new WatchbillError('unauthenticated', `The token is unknown or revoked. ${remedy}`);
    }
    request.caller = caller;
  };
}
