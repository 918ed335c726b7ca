import { createHash } from 'node:crypto';

export type Range = readonly [min: number, max: number];

/** A seeded generator. Each `name` has its own sequence, so a row's inputs do not depend on which rows ran before. */
export class Random {
  #state: number;

  constructor(seed: number, name: string) {
    this.#state = createHash('sha256').update(`${seed}/${name}`).digest().readUInt32BE();
  }

  between([min, max]: Range): number {
    // A linear congruential generator, whose high bits are good enough to choose words and delays.
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return min + (this.#state / 2 ** 32) * (max - min);
  }

  chance(probability: number): boolean {
    return this.between([0, 1]) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between([0, items.length]))] as Item;
  }

  /** Returns a function that is true exactly once per `period` calls, so that a short run has the exact event rate. */
  oneIn(period: number): () => boolean {
    let calls = Math.floor(this.between([0, period]));
    return () => calls++ % period === 0;
  }
}
