import type { Transaction } from '../db/transaction.ts';

/** Who caused an event. */
export interface Principal {
  /** As history shows it: `owner`, a person's or an agent's name, `the chief` or `watchbill`. */
  readonly name: string;
  readonly agentId: number | null;
}

export const systemPrincipal: Principal = { name: 'watchbill', agentId: null };

function getCurrent(tx: Transaction): { principal: Principal } {
  return tx.memo(getCurrent, () => ({ principal: systemPrincipal }));
}

export function getPrincipal(tx: Transaction): Principal {
  return getCurrent(tx).principal;
}

/** Attributes every event that `work` sends to `principal`. */
export async function runAsPrincipal<Result>(
  tx: Transaction,
  principal: Principal,
  work: () => Promise<Result>,
): Promise<Result> {
  const current = getCurrent(tx);
  const previous = current.principal;
  current.principal = principal;
  try {
    return await work();
  } finally {
    current.principal = previous;
  }
}

/** For the whole transaction, its deferred work included. */
export function setPrincipal(tx: Transaction, principal: Principal): void {
  getCurrent(tx).principal = principal;
}

/** Its name as the subject of a sentence. */
export function describePrincipal({ name }: Principal): string {
  return name === 'owner' ? 'the owner' : name;
}
