import { setTimeout as sleep } from 'node:timers/promises';
import type { Api, Mail, Wake } from '../../src/protocol/api.ts';
import type { EventStream } from './http.ts';
import { runConcurrently } from './load.ts';
import { createApi, type Product } from './product.ts';
import { getRole } from './questions.ts';

export interface Agent {
  readonly name: string;
  readonly api: Api;
  /** Closes the wake stream and reopens it after `offlineMs`. Does nothing while already disconnected. */
  reconnect(offlineMs: number): Promise<void>;
}

export interface Team {
  readonly room: string;
  readonly size: number;
  readonly project?: string;
  readonly takesWork?: boolean;
}

export type WakeHandler = (agent: Agent, wake: Wake, atMs: number) => unknown;

/** Creates a room with agents of its own, and resolves once all are listening. */
export async function createTeam(product: Product, team: Team, onWake: WakeHandler): Promise<Agent[]> {
  const { room, size, project, takesWork } = team;
  const agents = await runConcurrently(size, async (index) => {
    const input = { project, name: `${room}-agent-${index}`, role: getRole(index), takesWork };
    return connect(product, await product.owner.agents.create(input), onWake);
  });
  await product.owner.rooms.create({ project, name: room, agents: agents.map(({ name }) => name) });
  return agents;
}

/** Returns false if the reply was held because another agent answered first. */
export async function postReply({ api }: Agent, { id, room }: Mail): Promise<boolean> {
  const text = 'A lock was held for too long. I have released it.';
  return (await api.messages.post({ room: room ?? '', text, replyTo: id })).id !== null;
}

async function connect(
  { http }: Product,
  account: { name: string; token: string },
  onWake: WakeHandler,
): Promise<Agent> {
  const listen = (): Promise<EventStream> =>
    http.events<Wake>('/api/v1/wakes', account.token, (wake, atMs) => onWake(agent, wake, atMs));
  const agent: Agent = {
    name: account.name,
    api: createApi(http, account.token),
    async reconnect(offlineMs) {
      if (!stream) return;
      stream.close();
      stream = undefined;
      await sleep(offlineMs);
      stream = await listen();
    },
  };
  let stream: EventStream | undefined = await listen();
  return agent;
}
