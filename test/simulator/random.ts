/** A seeded generator (mulberry32). Equal seeds give equal sequences. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed ^ (seed >>> 15), 0x9e3779b1);
  }

  /** Returns a number in [0, 1). */
  nextFloat(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  nextInteger(limit: number = 2 ** 31): number {
    return Math.floor(this.nextFloat() * limit);
  }

  nextBoolean(probability = 0.5): boolean {
    return this.nextFloat() < probability;
  }

  /** Throws `NoCandidateError` if `values` is empty. */
  pickOne<const Value>(values: readonly Value[]): Value {
    return getElement(values, this.nextInteger(values.length));
  }

  /** Like `pickOne`, with a bias to the end of `values`, so that consecutive steps often address one entity. */
  pickRecent<Value>(values: readonly Value[]): Value {
    return getElement(values, values.length - 1 - Math.floor(this.nextFloat() ** 2 * values.length));
  }

  pickWeighted<Value extends { readonly weight: number }>(values: readonly Value[]): Value {
    let remainder = this.nextFloat() * values.reduce((sum, { weight }) => sum + weight, 0);
    for (const value of values) {
      remainder -= value.weight;
      if (remainder < 0) return value;
    }
    return getElement(values, values.length - 1);
  }
}

/** An action found no entity to address. Its step ends without a violation. */
export class NoCandidateError extends Error {}

function getElement<Value>(values: readonly Value[], index: number): Value {
  if (values.length === 0) throw new NoCandidateError();
  return values[index] as Value;
}
