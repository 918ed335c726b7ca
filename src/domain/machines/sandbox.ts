import { z } from 'zod';
import { toNameKey } from '../../common/names.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export const sandboxMode = z
  .enum(['on', 'off'])
  .nullable()
  .describe('As its relay last reported. Null if no relay launches it.');

/** Without `agentNames`, the relay has no sandbox. Kept on the machine, so that a moved agent has its new relay's mode. */
export function saveUnsandboxedAgents(
  tx: Transaction,
  machineId: number,
  agentNames: readonly string[] | undefined,
): void {
  const nameKeys = agentNames?.map(toNameKey) ?? null;
  tx.write(sql`
    update watchbill.machines set unsandboxed_agents = ${nameKeys}
    where id = ${machineId} and unsandboxed_agents is distinct from ${nameKeys}::text[]`);
}

/** By agent id, for those of `agentIds` that a relay launches. */
export async function getSandboxModes(
  tx: Transaction,
  agentIds: readonly number[],
): Promise<Map<number, 'on' | 'off'>> {
  const rows = await tx.all(sql<{ id: number; isSandboxed: boolean }>`
    select id, (select a.name_key <> all(unsandboxed_agents) from watchbill.machines where id = a.machine_id) is true as is_sandboxed
    from watchbill.agents a where id = any(${agentIds}) and machine_id is not null`);
  return new Map(rows.map(({ id, isSandboxed }) => [id, isSandboxed ? 'on' : 'off']));
}
