import pg from 'pg';
import { WatchbillError } from '../common/errors.ts';
import { findStoredResult } from '../db/idempotency.ts';
import type { Transaction } from '../db/transaction.ts';
import type { Project } from '../domain/projects/queries.ts';
import { getAccessibleProject } from '../domain/tokens/access.ts';
import type { Caller } from '../domain/tokens/queries.ts';
import { parseInput } from './input.ts';
import type { Call, Context, Operation } from './operation.ts';
import type { Principal } from './principal.ts';
import { setPrincipal, systemPrincipal } from './principal.ts';
import { runOnce } from './replay.ts';

export interface Request {
  readonly name: string;
  readonly operation: Operation;
  readonly caller: Caller;
  readonly input: unknown;
  /** A host's connection, whose open transaction the operation joins. */
  readonly host?: pg.ClientBase | undefined;
}

type Fields = Record<string, unknown>;

/** The single entry point for operations, from every interface. */
export async function performOperation(context: Context, request: Request): Promise<object> {
  const { name, operation, caller, host } = request;
  if (!operation.callers.includes(caller.kind)) {
    const kinds = operation.callers.join(' or ');
    throw new WatchbillError(
      'forbidden',
      `${name} needs a token of kind ${kinds}, and this one is of kind ${caller.kind}.`,
    );
  }
  const { key, ...input } = parseInput(operation.input, request.input ?? {}) as Fields & {
    key?: string;
    project?: string;
  };
  if (caller.kind === 'agent' && caller.sessionId) input.session ??= caller.sessionId;
  const isKeyed = key !== undefined && operation.effect === 'write';
  const keyed = isKeyed ? { scope: `${getCallerIdentity(caller)} ${name}`, key, body: input } : undefined;

  const transact = <Result>(work: (call: Call) => Promise<Result>): Promise<Result> =>
    context.database.transaction((tx) => {
      setPrincipal(tx, toPrincipal(caller));
      return work(createCall(tx, context, caller, input.project));
    }, host);
  const run = (prepared: unknown): Promise<object> =>
    transact(async (call) => {
      if (operation.isSnapshot) call.tx.readSnapshot();
      // A project that is named is checked even if the operation has no use for it.
      if (input.project !== undefined) await call.project();
      const work = (): Promise<Fields> => operation.run(call, input, prepared);
      return keyed ? runOnce(call, operation, keyed, work) : work();
    });

  const prepared = await operation.prepare?.(
    {
      context,
      caller,
      read: (work) =>
        transact(async (call) => (keyed && (await findStoredResult(call.tx, keyed)) ? undefined : work(call))),
    },
    input,
  );
  try {
    return await run(prepared);
  } catch (error) {
    if (operation.fallback === undefined || !(error instanceof pg.DatabaseError)) throw error;
    context.warn(error, `${name} was refused by the database, and is tried once more with its fallback`);
    return await run(operation.fallback);
  } finally {
    if (operation.effect === 'write' && name !== 'relay.sync') context.noteChange();
  }
}

function createCall(tx: Transaction, context: Context, caller: Caller, projectName: string | undefined): Call {
  const project = (): Promise<Project> =>
    tx.memo(getAccessibleProject, () => getAccessibleProject(tx, caller, projectName));
  const scope = async (): Promise<number | null> => (projectName === undefined ? null : (await project()).id);
  return { tx, context, caller, projectName, project, scope };
}

function toPrincipal(caller: Caller): Principal {
  switch (caller.kind) {
    case 'owner':
      return { name: 'owner', agentId: null };
    case 'chat':
      return { name: caller.label, agentId: null };
    case 'machine':
      return systemPrincipal;
    case 'agent':
      return { name: caller.name, agentId: caller.agentId };
  }
}

function getCallerIdentity(caller: Caller): string {
  switch (caller.kind) {
    case 'owner':
      return 'owner';
    case 'chat':
      return `chat/${caller.projectIds[0]}/${caller.label}`;
    case 'machine':
      return `machine/${caller.machineId}`;
    case 'agent':
      return `agent/${caller.agentId}`;
  }
}
