import type { Database } from '../db/database.ts';
import { authenticate, authenticateAll, type Bearer, grantsChanged } from '../domain/tokens/queries.ts';

/** How long another server may go on honouring a revoked token. The one that revokes it stops at once. */
const trustMs = 1_000;
const keptMs = 30_000;
const keptMax = 500;

/**
 * A one-second token cache. Few callers repeat within a second, so the first request of each second
 * looks up all recently used tokens in one query.
 */
export class RecentTokens {
  readonly #database: Database;
  readonly #usedAtMs = new Map<string, number>();
  #trusted: Promise<Map<string, Bearer>> = Promise.resolve(new Map());
  #trustedUntilMs = 0;

  constructor(database: Database) {
    this.#database = database;
    database.announcements.on(grantsChanged, () => {
      this.#usedAtMs.clear();
      this.#trustedUntilMs = 0;
    });
  }

  async find(secret: string): Promise<Bearer | undefined> {
    const nowMs = performance.now();
    if (nowMs >= this.#trustedUntilMs) this.#renew(nowMs);
    // Taken before the lookup, so that an answer from before a revocation is not remembered after it.
    const trusted = await this.#trusted;
    const bearer = trusted.get(secret) ?? (await authenticate(this.#database, secret));
    if (!bearer) return undefined;
    trusted.set(secret, bearer);
    if (this.#usedAtMs.size < keptMax || this.#usedAtMs.has(secret)) this.#usedAtMs.set(secret, nowMs);
    return bearer;
  }

  #renew(nowMs: number): void {
    for (const [secret, atMs] of this.#usedAtMs) if (atMs + keptMs < nowMs) this.#usedAtMs.delete(secret);
    const secrets = [...this.#usedAtMs.keys()];
    this.#trustedUntilMs = nowMs + trustMs;
    this.#trusted = secrets.length > 0 ? authenticateAll(this.#database, secrets) : Promise.resolve(new Map());
    this.#trusted.catch(() => {
      this.#trustedUntilMs = 0;
    });
  }
}
