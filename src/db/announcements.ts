import { randomInt } from 'node:crypto';

/** A notification that a commit sends to one process. Delivery is best effort: the same data is stored in rows. */
export class Topic<Detail = never> {
  readonly name: string;
  /** Never set: it carries the type of the detail that listeners in the committing process receive. */
  readonly detail?: Detail;

  constructor(name: string) {
    this.name = name;
  }
}

type Listener<Detail> = (key: string, detail: Detail | undefined) => void;

export const notifyChannel = 'watchbill';
export const everyProcess = '*';

/** The listeners of one process. */
export class Announcements {
  readonly processId: number = randomInt(2 ** 31);
  readonly #listeners = new Map<string, Listener<never>[]>();

  on<Detail>(topic: Topic<Detail>, listener: Listener<Detail>): void {
    this.#listeners.set(topic.name, [...(this.#listeners.get(topic.name) ?? []), listener]);
  }

  deliver(topicName: string, key: string, detail?: unknown): void {
    for (const listener of this.#listeners.get(topicName) ?? []) listener(key, detail as never);
  }

  /** Takes a NOTIFY payload, which any user of the database could have written. */
  receive(payload: string): void {
    const [processId, topicName = '', key = ''] = payload.split(' ');
    if (processId === everyProcess || Number(processId) === this.processId) this.deliver(topicName, key);
  }
}
