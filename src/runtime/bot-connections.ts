import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, statusOfCode, WatchbillError } from '../common/errors.ts';
import { toSingleLine } from '../common/text.ts';
import type { Transaction } from '../db/transaction.ts';
import { type BotRow, botsChanged, holdMs, leaseBots, recordBotError } from '../domain/bridges/bots.ts';
import { receivePress } from '../domain/bridges/press.ts';
import { getChatFilter } from '../domain/bridges/queries.ts';
import { receiveLine } from '../domain/bridges/receive.ts';
import type { Context } from './operation.ts';
import { Tasks } from './tasks.ts';

const retryMsMax = 60_000;

/** The chat connections that this server holds for the fleet. */
export class BotConnections {
  readonly #context: Context;
  /** By bot and credentials, so that new tokens get a new connection. */
  readonly #held = new Map<string, AbortController>();
  readonly #tasks: Tasks;
  #lapse: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(context: Context) {
    this.#context = context;
    this.#tasks = new Tasks(context);
    const { database } = context;
    database.announcements.on(botsChanged, () =>
      this.#tasks.run('A bot is left to the watchdog', async () =>
        this.keep(await database.transaction((tx) => this.claim(tx))),
      ),
    );
  }

  claim(tx: Transaction): Promise<BotRow[]> {
    return leaseBots(tx, this.#context.database.announcements.processId);
  }

  /** Takes the result of `claim`, once that has committed. */
  keep(bots: readonly BotRow[]): void {
    const wanted = new Map(this.#stopped ? [] : bots.map((bot) => [JSON.stringify([bot.id, bot.credentials]), bot]));
    for (const [key, connection] of this.#held) if (!wanted.has(key) && this.#held.delete(key)) connection.abort();
    for (const [key, bot] of wanted) {
      if (this.#held.has(key)) continue;
      const connection = new AbortController();
      this.#held.set(key, connection);
      this.#tasks.run('A chat connection failed', () => this.#listen(bot, connection.signal));
    }
    // A server that cannot renew its lease disconnects before another server may acquire it.
    clearTimeout(this.#lapse);
    if (wanted.size > 0) this.#lapse = setTimeout(() => this.keep([]), holdMs - 2_000);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.keep([]);
    await this.#tasks.finish();
  }

  async #listen({ id, credentials }: BotRow, signal: AbortSignal): Promise<void> {
    const { database, platforms, warn } = this.#context;
    const record = (error: string | null): Promise<unknown> =>
      database.transaction(async (tx) => recordBotError(tx, id, error)).catch(() => undefined);
    for (let pauseMs = 1_000; !signal.aborted; pauseMs = Math.min(pauseMs * 2, retryMsMax)) {
      const healthy = setTimeout(() => {
        pauseMs = 500;
        void record(null);
      }, 10_000);
      await platforms
        .listen(
          credentials,
          (line) => this.#store(() => receiveLine(this.#context, id, line), signal),
          signal,
          () => database.transaction((tx) => getChatFilter(tx, id)),
          async (press) =>
            (await this.#store(() => receivePress(this.#context, id, press), signal)) ?? {
              warning: 'The decision could not be stored. Use: watchbill approve',
            },
        )
        .catch(async (error: unknown) => {
          if (signal.aborted) return;
          const cause = toSingleLine(getErrorMessage(error), 300);
          warn(cause, `The ${credentials.platform} connection is down, and is tried again`);
          await record(cause);
        });
      clearTimeout(healthy);
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Retries through a database outage, since the platform does not resend. An event that can never be stored is dropped. */
  async #store<Result>(receive: () => Promise<Result>, signal: AbortSignal): Promise<Result | undefined> {
    for (;;) {
      try {
        return await receive();
      } catch (error) {
        if (!(error instanceof WatchbillError) || statusOfCode[error.code] < 500) {
          this.#context.warn(error, 'A line or button press from a chat could not be stored');
          return undefined;
        }
        if (this.#stopped && signal.aborted) throw error;
        await sleep(1_000);
      }
    }
  }
}
