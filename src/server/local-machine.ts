import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Database } from '../db/database.ts';
import { ensureMachine, listMachines } from '../domain/machines/queries.ts';
import { createSecret, isRevoked, issueToken } from '../domain/tokens/queries.ts';
import { readMachineFile, saveMachineFile } from '../relay/commands.ts';

/**
 * Registers the machine of the relay inside `up`, and returns its token, unless the owner has revoked that to do
 * without one. It keeps its name if the host's changes.
 */
export function registerLocalMachine(database: Database, home: string): Promise<string | undefined> {
  return database.transaction(async (tx) => {
    const kept = readMachineFile(home);
    if (kept?.token && (await isRevoked(tx, kept.token))) return undefined;
    const host = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,40}/u.exec(hostname())?.[0] ?? 'local';
    const isTaken = (await listMachines(tx)).some(({ name }) => name.toLowerCase() === host.toLowerCase());
    const name = kept?.name ?? (isTaken ? `${host}-${randomBytes(2).toString('hex')}` : host);
    const token = kept?.token ?? createSecret();
    saveMachineFile(home, { name, token });
    issueToken(tx, { kind: 'machine', label: name, machineId: (await ensureMachine(tx, name)).id }, token);
    return token;
  });
}
