import { getBuiltPath } from '../hook/command.ts';

export interface McpCommand {
  readonly command: string;
  readonly args: string[];
}

/** The environment variables that a launched session's bridge requires. */
export const bridgeVariables = ['WATCHBILL_URL', 'WATCHBILL_TOKEN', 'WATCHBILL_SESSION'] as const;

/** Returns the command that starts the stdio MCP bridge. */
export function getMcpCommand(connectionFile?: string): McpCommand {
  return {
    command: process.execPath,
    args: [getBuiltPath('connect/bridge.js'), ...(connectionFile ? [connectionFile] : [])],
  };
}

/** Whether `server` is the MCP configuration of any Watchbill installation's bridge. */
export function isBridge(server: unknown): boolean {
  return String((server as Partial<McpCommand> | null)?.args?.[0]).endsWith('/dist/connect/bridge.js');
}
