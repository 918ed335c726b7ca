import { eventsOf } from '../../protocol/hook.ts';
import { allowLevels, type Turn } from './driver.ts';
import { commandsByLevel, hasCommandPrefix, isGranted } from './grants.ts';

/** These tools need no permission, and would change the session's directory or schedule work outside a wake. */
const deniedTools = ['EnterWorktree', 'CronCreate', 'ScheduleWakeup', 'RemoteTrigger'];

const escapePattern = (text: string): string => text.replace(/[\\()*]/g, '\\$&');
const formatCommandRule = (prefix: string): string => `Bash(${escapePattern(prefix)} *)`;

/** Builds one turn's settings, which Claude Code merges over the user's. */
export function buildClaudeSettings(turn: Turn): object {
  const handler = { type: 'command', command: turn.getHookCommand('claude'), timeout: 10 };
  // Claude Code has its own, more precise list of read-only commands.
  const levels = allowLevels.filter((level) => level !== 'read');
  const grantedCommands = levels
    .filter((level) => isGranted(level, turn.allow))
    .flatMap((level) => commandsByLevel[level]);
  const ungrantedCommands = levels
    .filter((level) => !isGranted(level, turn.allow))
    .flatMap((level) => commandsByLevel[level])
    .filter(
      (prefix) =>
        !turn.commands.some(
          (allowedPrefix) => hasCommandPrefix(allowedPrefix, prefix) || hasCommandPrefix(prefix, allowedPrefix),
        ),
    );
  const mayEdit = isGranted('edit', turn.allow);

  return {
    disableAllHooks: false,
    ...(turn.isSandboxed && { sandbox: { enabled: false } }),
    hooks: Object.fromEntries(eventsOf.claude.map((event) => [event, [{ hooks: [handler] }]])),
    permissions: {
      allow: ['mcp__watchbill', ...[...grantedCommands, ...turn.commands].map(formatCommandRule)],
      // `ask` overrides the user's `allow` rules.
      ask: [...(mayEdit ? [] : ['Edit', 'Write', 'NotebookEdit']), ...ungrantedCommands.map(formatCommandRule)],
      deny: deniedTools,
    },
  };
}
