import { randomBytes } from 'node:crypto';
import { toNameKey } from '../../common/names.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from './lock.ts';
import { updateAgent } from './table.ts';

export interface Webhook {
  readonly url: string;
  readonly secret: string;
}

/** A signing secret in the form that Standard Webhooks libraries take. */
export function createWebhookSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

/** Registers the agents that are new, and changes the roles that are given of those in the project. */
export function saveRoles(
  tx: Transaction,
  projectId: number,
  agents: readonly { name: string; role?: string | undefined }[],
): void {
  const rows = JSON.stringify(agents.map((agent) => ({ ...agent, key: toNameKey(agent.name) })));
  tx.write(sql`
    insert into watchbill.agents (name, name_key, role, project_ids)
    select name, key, coalesce(role, ''), array[${projectId}::int] from json_to_recordset(${rows}) as given(name text, key text, role text)
    where not exists (select from watchbill.agents where name_key = key and removed_at is null) on conflict do nothing`);
  tx.write(sql`
    update watchbill.agents a set role = given.role from json_to_recordset(${rows}) as given(key text, role text)
    where name_key = key and removed_at is null and ${projectId} = any(project_ids) and a.role <> given.role`);
}

export function toWebhook(tx: Transaction, agentId: number): Promise<Webhook | undefined> {
  return tx.first(sql<Webhook>`
    select webhook_url as url, webhook_secret as secret from watchbill.agents
    where id = ${agentId} and webhook_url is not null`);
}

/** A webhook keeps its secret when its URL changes. */
export function setWebhook(tx: Transaction, agent: Agent, webhookUrl: string | null): void {
  tx.write(sql`
    update watchbill.agents set webhook_url = ${webhookUrl},
      webhook_secret = case when ${webhookUrl !== null} then coalesce(webhook_secret, ${createWebhookSecret()}) end
    where id = ${agent.id}`);
  updateAgent(tx, agent, { webhookUrl });
}
