import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Tool } from '@modelcontextprotocol/server';
import { version } from '../common/version.ts';
import { resolveEndpoint } from '../hook/endpoint.ts';
import { callMcp } from './mcp-call.ts';

/** The MCP instructions and tools that a harness loads at session start. */
export interface Toolset {
  readonly instructions?: string | undefined;
  readonly tools: Tool[];
}

/** Fetches the toolset, and caches it next to `connectionFile` for sessions that start while the server is stopped. */
export async function fetchToolset(connectionFile: string | undefined, timeoutMs: number): Promise<Toolset> {
  const endpoint = resolveEndpoint(connectionFile);
  const initializeParams = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'watchbill', version },
  };
  const [{ instructions }, { tools }] = await Promise.all([
    callMcp<Toolset>(endpoint, 'initialize', initializeParams, timeoutMs),
    callMcp<Toolset>(endpoint, 'tools/list', {}, timeoutMs),
  ]);
  if (connectionFile !== undefined) {
    const temporaryPath = `${connectionFile}.${process.pid}`;
    writeFileSync(temporaryPath, JSON.stringify({ instructions, tools }), { mode: 0o600 });
    renameSync(temporaryPath, `${connectionFile}.tools`);
  }
  return { instructions, tools };
}

export function loadCachedToolset(connectionFile: string | undefined): Toolset {
  try {
    return JSON.parse(readFileSync(`${connectionFile}.tools`, 'utf8'));
  } catch {
    return { tools: [] };
  }
}
