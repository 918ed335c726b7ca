import type { Mail } from '../../src/protocol/api.ts';
import type { Product } from './product.ts';
import type { Question } from './questions.ts';
import { type Agent, createTeam, postReply, type Team } from './team.ts';
import { EventWaiters } from './wait.ts';

/** One message in one agent's wake. */
export interface Delivery {
  readonly agent: Agent;
  readonly message: Mail;
  readonly atMs: number;
  /** Acknowledges the wake once, however many messages share it, and returns the status. */
  acknowledge(): Promise<string>;
}

/** A room whose agents are driven by the benchmark. An unexpected wake fails the measurement. */
export interface Room {
  readonly agents: readonly Agent[];
  /** Posts a question, and resolves with its first wake. */
  ask(question: Question): Promise<Delivery>;
  /** Must be called before the operation that causes the wake. */
  nextWake(message: Pick<Mail, 'text'>): Promise<Delivery>;
}

export async function openRoom(product: Product, team: Team): Promise<Room> {
  const deliveries = new EventWaiters<Delivery>('a wake with');
  const agents = await createTeam(product, team, (agent, wake, atMs) => {
    let acknowledgement: Promise<{ status: string }> | undefined;
    const acknowledge = async (): Promise<string> => {
      acknowledgement ??= agent.api.wakes.ack({ id: wake.id });
      return (await acknowledgement).status;
    };
    for (const message of wake.messages) deliveries.emit(message.text, { agent, message, atMs, acknowledge });
  });
  return {
    agents,
    async ask(question) {
      const [delivery] = await Promise.all([
        deliveries.expect(question.text),
        product.owner.messages.post({ project: team.project, room: team.room, ...question }),
      ]);
      return delivery;
    },
    nextWake: ({ text }) => deliveries.expect(text),
  };
}

export async function acknowledgeDelivery({ agent, message, acknowledge }: Delivery): Promise<void> {
  const status = await acknowledge();
  if (status !== 'taken')
    throw new Error(`The wake of ${agent.name} for ${message.id} has status "${status}", expected "taken".`);
}

export async function answerDelivery(delivery: Delivery): Promise<void> {
  await acknowledgeDelivery(delivery);
  if (!(await postReply(delivery.agent, delivery.message)))
    throw new Error(`The reply to ${delivery.message.id} was held.`);
}
