import type { ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import type { ApprovalRequest } from '../../protocol/approval.ts';
import type { Allow, Turn } from './driver.ts';
import { getCommandGrant, getEditGrant, isInside } from './grants.ts';

/** How Claude's adapter, Codex's adapter, opencode and Gemini CLI name a tool of the MCP server `watchbill`. */
const watchbillToolPattern = /^(?:mcp__watchbill__\w+|mcp\.watchbill\.\w+|watchbill_\w+|\w+ \(watchbill MCP Server\))$/;

/** Returns the command line of `call` without its shell wrapper. `title` is free text, so it is never used. */
function getCommand(call: ToolCallUpdate): string | undefined {
  const { command } = (call.rawInput ?? {}) as { command?: unknown };
  if (!Array.isArray(command)) return typeof command === 'string' ? command.trim() : undefined;
  const isWrapped =
    command.length === 3 && /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh -l?c$/.test(command.slice(0, 2).join(' '));
  return isWrapped ? String(command[2]).trim() : command.join(' ');
}

function getPaths(call: ToolCallUpdate): string[] {
  const diffs = (call.content ?? []).flatMap((content) => (content.type === 'diff' ? [content.path] : []));
  return [...(call.locations ?? []).map(({ path }) => path), ...diffs];
}

/** Returns the lowest level that permits `call`, or null if none does. */
export function getRequiredGrant(
  call: ToolCallUpdate,
  turn: Pick<Turn, 'cwd' | 'commands' | 'exactCommands'>,
): Allow | null {
  const { cwd } = turn;
  const command = getCommand(call);
  const paths = getPaths(call);
  switch (call.kind) {
    case 'think':
      return 'read';
    case 'read':
    case 'search':
      return paths.every((path) => isInside(path, cwd)) ? 'read' : null;
    case 'edit':
    case 'delete':
    case 'move':
      return getEditGrant(paths, cwd);
    default: {
      if (command !== undefined && call.kind === 'execute') return getCommandGrant(command, turn);
      const { server } = (call.rawInput ?? {}) as { server?: unknown };
      const mayBeMcp = call.kind !== 'execute' || server === 'watchbill';
      return mayBeMcp && watchbillToolPattern.test(call.name ?? call.title ?? '') ? 'read' : null;
    }
  }
}

/** What the owner is asked about `call`. */
export function listApprovalRequests(call: ToolCallUpdate): ApprovalRequest[] {
  const command = call.kind === 'execute' ? getCommand(call) : undefined;
  if (command !== undefined) return [{ kind: 'command', subject: command }];
  const paths = [...new Set(getPaths(call))];
  const isWrite = ['edit', 'delete', 'move'].includes(call.kind ?? '');
  if (paths.length > 0 && (isWrite || call.kind === 'read' || call.kind === 'search'))
    return paths.map((subject) => ({ kind: isWrite ? 'write-path' : 'read-path', subject }));
  const input = JSON.stringify(call.rawInput ?? call.title ?? '');
  return [{ kind: 'tool', subject: `${call.name ?? call.kind ?? 'other'} ${input}` }];
}
