import { connect, type HttpClient } from '../../http/index.ts';
import { type AgentName, agentProfiles, markAsScripted } from './agent-profiles.ts';
import type { Narrator } from './narrator.ts';
import type { ScratchServer } from './scratch-server.ts';
import { ScriptedAgent } from './scripted-agent.ts';
import type { Webhook } from './webhook.ts';

/** The state that scenarios share. Disposal disconnects the agents. */
export class DemoContext implements AsyncDisposable {
  readonly narrator: Narrator;
  readonly server: ScratchServer;
  readonly webhook: Webhook;
  readonly owner: HttpClient;
  readonly agents = {} as Record<AgentName, ScriptedAgent>;
  #overriddenKeys: string[] = [];

  constructor(narrator: Narrator, server: ScratchServer, webhook: Webhook) {
    this.narrator = narrator;
    this.server = server;
    this.webhook = webhook;
    this.owner = connect(server.connection);
  }

  async registerAgents(): Promise<void> {
    await this.owner.channels.add({ kind: 'webhook', url: this.webhook.url });
    for (const name of Object.keys(agentProfiles) as AgentName[]) {
      const { role, rooms } = agentProfiles[name];
      const profile = { name, role: markAsScripted(role), rooms: [...rooms], takesWork: true };
      const { token } = await this.owner.agents.create(profile);
      this.agents[name] = new ScriptedAgent(name, connect({ url: this.server.summary.url, token }));
      await this.agents[name].listen();
    }
  }

  /** Sets the policy keys in `values`, and resets those of the previous call to their defaults. */
  async setTimers(values: Record<string, number>): Promise<void> {
    const defaults = Object.fromEntries(this.#overriddenKeys.map((key) => [key, null]));
    await this.owner.policy.set({ values: { ...defaults, ...values } });
    this.#overriddenKeys = Object.keys(values);
  }

  /** Posts as the owner, and returns the message's id. */
  async ask(room: string, text: string): Promise<string> {
    await this.narrator.printQuote('you', text);
    return (await this.owner.messages.post({ room, text })).id as string;
  }

  /** Waits for the answer to a message, and quotes it. */
  async waitForAnswer(messageId: string): Promise<Awaited<ReturnType<HttpClient['messages']['why']>>> {
    const read = () => this.owner.messages.why({ messageId });
    const why = await this.narrator.waitUntil('An agent answers.', read, ({ answer }) => answer);
    if (why.answer) await this.narrator.printQuote(why.answer.author, why.answer.text);
    return why;
  }

  /** Returns the agent's name for each received wake that contains `messageId`. */
  listWokenAgents(messageId: string): AgentName[] {
    return Object.values(this.agents).flatMap(({ name, wakes }) =>
      wakes.filter(({ messages }) => messages.some(({ id }) => id === messageId)).map(() => name),
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(Object.values(this.agents).map((agent) => agent.close()));
  }
}
