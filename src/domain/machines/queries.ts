import { createUnknownNameError, toNameKey } from '../../common/names.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Surface } from '../../protocol/surfaces.ts';
import type { Meter } from '../../protocol/turn.ts';
import { acquireLocks } from '../../runtime/locks.ts';

export interface Readings {
  /** The maximum number of concurrent sessions. */
  lanes: number;
  freeBytes: number;
  load: number;
  cores: number;
}

export interface Machine {
  readonly id: number;
  readonly name: string;
  readonly readings: Readings | null;
  readonly seenAtMs: number | null;
  readonly lanesUsed: number;
}

/** The provider plan of one surface on one machine. Its sessions share a login, and therefore a quota. */
export interface Plan {
  readonly machineId: number;
  readonly surface: Surface;
  readonly disabledFor: string | null;
  readonly exhaustedUntilMs: number | null;
  readonly meters: readonly Meter[];
}

const selectMachines = new Fragment(`
  select id, name, readings, seen_at, (select count(*) from watchbill.lanes where machine_id = m.id) as lanes_used
  from watchbill.machines m`);
const selectPlans = new Fragment(
  'select machine_id, surface, disabled_for, exhausted_until, meters from watchbill.machine_surfaces',
);

export async function ensureMachine(tx: Transaction, name: string): Promise<Machine> {
  tx.write(sql`
    insert into watchbill.machines (name, name_key) values (${name}, ${toNameKey(name)})
    on conflict (name_key) do update set removed_at = null`);
  return getMachineByName(tx, name);
}

/** Takes a key-share lock, which prevents the machine's removal until commit. */
export async function getMachineByName(tx: Transaction, name: string): Promise<Machine> {
  const machine = await tx.first(sql<Machine>`
    ${selectMachines} where name_key = ${toNameKey(name)} and removed_at is null for key share`);
  if (machine) return machine;
  throw createUnknownNameError(
    'machine',
    name,
    (await listMachines(tx)).map((known) => known.name),
    'watchbill machine list',
  );
}

/** Locks the row exclusively, waiting for transactions that are placing an agent on the machine. */
export function getRemovableMachine(tx: Transaction, name: string): Promise<Machine> {
  tx.write(sql`select from watchbill.machines where name_key = ${toNameKey(name)} for update`);
  return getMachineByName(tx, name);
}

export function getMachineById(tx: Transaction, id: number): Promise<Machine> {
  return tx.one(sql<Machine>`${selectMachines} where id = ${id}`);
}

export function listMachines(tx: Transaction): Promise<Machine[]> {
  return tx.all(sql<Machine>`${selectMachines} where removed_at is null order by name_key`);
}

/** Soft delete: launches still reference the row, and its revoked tokens must not be reissued. */
export function removeMachine(tx: Transaction, id: number): void {
  tx.write(sql`
    update watchbill.machines set removed_at = ${toIsoTimestamp(tx.nowMs)}, readings = null, seen_at = null where id = ${id}`);
  tx.write(sql`delete from watchbill.machine_surfaces where machine_id = ${id}`);
}

export function saveReadings(tx: Transaction, id: number, readings: Readings): void {
  tx.write(
    sql`update watchbill.machines set readings = ${readings}, seen_at = ${toIsoTimestamp(tx.nowMs)} where id = ${id}`,
  );
}

export function createEmptyPlan(machineId: number, surface: Surface): Plan {
  return { machineId, surface, disabledFor: null, exhaustedUntilMs: null, meters: [] };
}

export async function getMachinePlan(tx: Transaction, machineId: number, surface: Surface): Promise<Plan> {
  const plan = await tx.first(sql<Plan>`${selectPlans} where machine_id = ${machineId} and surface = ${surface}`);
  return plan ?? createEmptyPlan(machineId, surface);
}

export function listPlans(tx: Transaction): Promise<Plan[]> {
  return tx.all(sql<Plan>`${selectPlans} order by machine_id, surface`);
}

export async function changePlan(
  tx: Transaction,
  machineId: number,
  surface: Surface,
  change: Partial<Plan>,
): Promise<void> {
  lockMachine(tx, machineId);
  const { disabledFor, exhaustedUntilMs, meters } = { ...(await getMachinePlan(tx, machineId, surface)), ...change };
  tx.write(sql`
    insert into watchbill.machine_surfaces values (${machineId}, ${surface}, ${disabledFor}, ${toIsoTimestamp(exhaustedUntilMs)}, ${JSON.stringify(meters)})
    on conflict (machine_id, surface) do update set
      disabled_for = excluded.disabled_for, exhausted_until = excluded.exhausted_until, meters = excluded.meters`);
}

export function lockMachine(tx: Transaction, id: number): void {
  acquireLocks(tx, 'machine', [id]);
}

export interface Runner {
  readonly id: number;
  readonly name: string;
  readonly surface: Surface;
  readonly machineId: number;
  readonly projectIds: readonly number[];
  /** Whether the machine's relay is running and has a command configured for this agent. */
  readonly connected: boolean;
}

/** The agents that a relay runs. */
export function listRunners(tx: Transaction): Promise<Runner[]> {
  return tx.all(sql<Runner>`
    select id, name, surface, machine_id, project_ids, stream_hosts <> '{}' as connected from watchbill.agents
    where machine_id is not null and removed_at is null order by machine_id, name_key`);
}

type PlacedAgent = Pick<Runner, 'name' | 'surface'> & { perItem: boolean; lands: boolean };

export function listMachineRunners(tx: Transaction, machineId: number): Promise<PlacedAgent[]> {
  return tx.all(sql<PlacedAgent>`
    select name, surface, per_item, lands from watchbill.agents
    where machine_id = ${machineId} and removed_at is null order by name_key || ''`);
}

/** Returns the turns that the database records as running on the machine's relay. */
export function listMachineTurns(tx: Transaction, machineId: number): Promise<{ wake: string; halt: boolean }[]> {
  return tx.all(sql<{ wake: string; halt: boolean }>`
    select t.id as wake, t.status = 'stopping' or halt_cause is not distinct from 'shared-cap' as halt
    from watchbill.agents a join watchbill.turns t on t.agent_id = a.id
    where a.machine_id = ${machineId} and t.ended_at is null and process_deadline_at is not null`);
}
