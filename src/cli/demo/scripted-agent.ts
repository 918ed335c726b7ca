import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type HttpClient, type Listening, type Mail, type Wake, WatchbillError } from '../../http/index.ts';
import { type AgentName, agentProfiles, answers, markAsScripted, titles } from './agent-profiles.ts';

const workMs = 1_500;
const longCallMinutes = 40;

/** An agent on the HTTP client that follows a script instead of calling a model. */
export class ScriptedAgent {
  readonly name: AgentName;
  readonly api: HttpClient;
  readonly wakes: Wake[] = [];
  /** The status that its last `wakes.ack` returned. */
  lastAck: string | undefined;
  #hang: Promise<void> | undefined;
  /** The item that it has parked on, until the owner writes to it. */
  #parkedItemRef: string | undefined;
  #listening: Listening | undefined;
  readonly #closing = new AbortController();

  constructor(name: AgentName, api: HttpClient) {
    this.name = name;
    this.api = api;
  }

  async listen(): Promise<void> {
    this.#listening = await this.api.listen((wake) =>
      this.#takeTurn(wake).catch((error: unknown) => {
        if (!this.#closing.signal.aborted) throw error;
      }),
    );
    // The owner may remove the agent, which ends its stream.
    this.#listening.done.catch(() => undefined);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#listening?.close().catch(() => undefined);
  }

  /** Simulates a hung process: stays connected but acknowledges no wake until the returned function is called. */
  hang(): () => void {
    let recover: () => void;
    this.#hang = new Promise((resolve) => {
      recover = resolve;
    });
    return () => recover();
  }

  async #takeTurn(wake: Wake): Promise<void> {
    this.wakes.push(wake);
    await this.#hang;
    if (wake.messages.some((message) => this.#ignores(message))) return;
    this.lastAck = (await this.api.wakes.ack({ id: wake.id })).status;
    if (this.lastAck !== 'taken') return;
    for (const message of wake.messages) {
      const ref =
        message.item ?? (message.from === 'person' && message.room === null ? this.#parkedItemRef : undefined);
      if (ref) await this.#work(ref, message).catch(ignoreMissingItem);
      else if (message.from === 'person') await this.#answer(message);
    }
    if (this.#parkedItemRef) await this.api.sessions.park({ reason: markAsScripted('An answer from designer.') });
    else await this.api.turns.end({ wake: wake.id });
  }

  /** Ignores a message that contains "NAME is asleep", so that the user can trigger a takeover. */
  #ignores({ from, text }: Mail): boolean {
    return from === 'person' && text.toLowerCase().includes(`${this.name} is asleep`);
  }

  async #answer({ id, text }: Mail): Promise<void> {
    await this.api.messages.reply({
      id,
      text: markAsScripted(answers.get(text) ?? agentProfiles[this.name].defaultAnswer),
    });
  }

  /** Handles an invitation, a nudge or the owner's answer. Claiming a held item again returns the same fence. */
  async #work(ref: string, mail: Mail): Promise<void> {
    const { api } = this;
    if (this.#parkedItemRef === ref) this.#parkedItemRef = undefined;
    const { title, notes, holder } = await api.items.get({ ref });
    const { fence } = await api.items.claim({ ref });
    const isNew = holder !== this.name;
    const report = async (kind: 'outcome' | 'blocked', text: string): Promise<void> => {
      await api.items.report({ ref, fence, kind, text: markAsScripted(text) });
    };

    if (title === titles.stalls && isNew) return;
    if (title.endsWith('?') && !notes.some(({ kind }) => kind === 'answer')) return report('blocked', 'Yes or no?');
    if (title === titles.runsLong && mail.from !== 'person') {
      // Not awaited, so that the turn ends and the agent stays available. The item may be closed before the report.
      if (isNew)
        this.#callTool('npm run soak', longCallMinutes * 60_000)
          .then(() => report('outcome', 'No errors under load.'))
          .catch(() => undefined);
      return;
    }
    if (title === titles.awaitsEndedSession && mail.from !== 'person') {
      if (isNew) await api.messages.send({ to: 'designer', text: markAsScripted('Which cart layout did we choose?') });
      this.#parkedItemRef = ref;
      return;
    }
    await this.#callTool('npm test', workMs);
    await report('outcome', 'Done, and the tests pass.');
  }

  async #callTool(command: string, ms: number): Promise<void> {
    const callId = randomUUID();
    const expectedMinutes = ms / 60_000 + 1;
    await this.api.toolCalls.start({ callId, name: 'bash', summary: markAsScripted(command), expectedMinutes });
    await sleep(ms, undefined, { signal: this.#closing.signal });
    await this.api.toolCalls.finish({ callId });
  }
}

/** Ignores the errors for an item that was finished, frozen or reassigned concurrently. */
function ignoreMissingItem(error: unknown): void {
  if (!(error instanceof WatchbillError && ['conflict', 'stale_fence'].includes(error.code))) throw error;
}
