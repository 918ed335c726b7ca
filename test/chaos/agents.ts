import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../bench/harness/random.ts';
import type { Api, Wake } from '../../src/protocol/api.ts';
import type { Ledger } from './ledger.ts';

export interface ScriptedAgent {
  readonly name: string;
  readonly api: Api;
  readonly ledger: Ledger;
  readonly random: Random;
  /** After the traffic stops, agents no longer simulate failures. */
  isStopping(): boolean;
}

/** Ignores some wakes and drops some questions, so that only a timeout can advance them. */
export async function runTurn(agent: ScriptedAgent, wake: Wake) {
  const { name, api, ledger, random } = agent;
  const shouldFail = (probability: number) => !agent.isStopping() && random.chance(probability);
  if (!ledger.wakes.has(wake.id)) ledger.wakes.set(wake.id, { agent: name, caps: ledger.caps });
  if (shouldFail(0.15) || (await api.wakes.ack({ id: wake.id })).status !== 'taken') return;

  const hangs = shouldFail(0.1);
  for (const { id, from, room, item } of wake.messages) {
    if (item !== null && !hangs) await claimAndReport(agent, item);
    if (from !== 'person' || (room !== null && hangs)) continue;
    const text = `${name} answers ${id} in ${wake.id}`;
    const reply = await api.messages.reply({ id, text });
    if (reply.id !== null) ledger.replies.push({ id: reply.id, text });
  }
  if (!hangs) await api.turns.end({ wake: wake.id });
}

/** Claims an item and reports an outcome, unless another agent holds it. */
export async function claimAndReport({ name, api, ledger }: ScriptedAgent, ref: string, durationMs = 100) {
  try {
    const { fence } = await api.items.claim({ ref });
    ledger.claims.push({ ref, fence, agent: name });
    await sleep(durationMs);
    const text = `${name} did ${ref} under fence ${fence}`;
    await api.items.report({ ref, fence, kind: 'outcome', text });
    ledger.outcomes.push({ ref, fence, text });
  } catch (error) {
    if (error.code === 'stale_fence') ledger.staleFences++;
    else if (error.code !== 'conflict') throw error;
  }
}
