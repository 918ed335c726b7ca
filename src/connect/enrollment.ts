import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { writePrivateFile } from '../cli/local/private-file.ts';
import { WatchbillError } from '../common/errors.ts';
import { type ConnectionFile, postJson, resolveEndpoint } from '../hook/endpoint.ts';
import { type Connection, createUnreachableError, parseResult } from '../http/call.ts';
import { fetchAllPages } from '../http/pages.ts';
import type { Api } from '../protocol/api.ts';
import { type HarnessConfigPaths, harnessNames } from './config-paths.ts';

export type Enrollment = ConnectionFile & { readonly tokenId: string };

/** Returns undefined for a missing or corrupt file, so that reconnecting repairs it. */
export function readStoredJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Throws unless the server responds and accepts the connection's token. The request is read-only. */
export async function verifyToken({ connectionFile }: HarnessConfigPaths): Promise<void> {
  const endpoint = resolveEndpoint(connectionFile);
  const reply = await postJson(endpoint, '/api/v1/agents.list', { limit: 1 }, AbortSignal.timeout(5_000)).catch(
    (error): never => {
      throw createUnreachableError(endpoint, error);
    },
  );
  parseResult(endpoint, reply.status, reply.text);
}

/** Finds or creates the agent `name`, and returns a new token for it. */
async function issueToken(
  api: Api,
  { harness }: HarnessConfigPaths,
  name: string,
): Promise<{ name: string; id: string; token: string }> {
  const surface = `${harness}-operator` as const;
  const matchesName = (candidate: { name: string }): boolean =>
    candidate.name.toLowerCase() === name.trim().toLowerCase();
  const existingAgent = (await fetchAllPages(api.agents.list, (page) => page.agents)).find(matchesName);
  if (!existingAgent) {
    const role = `${harnessNames[harness]}, in sessions that a person starts`;
    const createdAgent = await api.agents.create({ name, role, surface });
    const tokens = await fetchAllPages(api.tokens.list, (page) => page.tokens);
    return {
      ...createdAgent,
      id: tokens.find((candidate) => candidate.kind === 'agent' && matchesName(candidate))?.id ?? '',
    };
  }
  // Moving an agent to this surface would end its sessions and stop its wakes.
  if (!existingAgent.surface.endsWith('-operator')) {
    const message = `The agent "${existingAgent.name}" is not one whose sessions a person starts. Choose another name with --as.`;
    throw new WatchbillError('conflict', message);
  }
  return api.tokens.create({ kind: 'agent', name: existingAgent.name });
}

/** Ensures that the connection file has a valid token for the agent, and returns the agent's name. */
export async function enrollHarness(
  api: Api,
  { url }: Connection,
  config: HarnessConfigPaths,
  requestedName: string | undefined,
): Promise<string> {
  const upFile = join(config.home, 'up.json');
  const server = existsSync(upFile) && readStoredJson<{ url: string }>(upFile)?.url === url ? { upFile } : { url };
  const storedEnrollment = readStoredJson<Enrollment>(config.connectionFile);
  const user = (process.env.USER || userInfo().username).replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-/, '');
  const name = requestedName ?? storedEnrollment?.agent ?? `${user}-${config.harness}`;

  const isSameServer =
    storedEnrollment !== undefined && ('url' in storedEnrollment ? storedEnrollment.url === url : 'upFile' in server);
  if (
    isSameServer &&
    storedEnrollment.agent === name &&
    (await verifyToken(config).then(
      () => true,
      () => false,
    ))
  )
    return name;

  const issued = await issueToken(api, config, name);
  const enrollment: Enrollment = { agent: issued.name, token: issued.token, tokenId: issued.id, ...server };
  mkdirSync(dirname(config.connectionFile), { recursive: true, mode: 0o700 });
  writePrivateFile(config.connectionFile, JSON.stringify(enrollment));
  if (isSameServer) await revokeEnrollment(api, storedEnrollment);
  return issued.name;
}

/** Returns false if the request failed. An unknown token counts as revoked. */
export function revokeEnrollment(api: Api, { tokenId }: Enrollment): Promise<boolean> {
  return api.tokens.revoke({ id: tokenId }).then(
    () => true,
    (error) => error?.code === 'not_found',
  );
}
