import { z } from 'zod';
import { eventsOf } from '../../protocol/hook.ts';
import type { Turn } from './driver.ts';
import { isGranted } from './grants.ts';

// In a launched turn the driver receives permission requests directly.
const hookEvents = eventsOf.codex.filter((event) => event !== 'PermissionRequest');

const hook = z.object({ key: z.string(), source: z.string(), command: z.string().nullish(), currentHash: z.string() });
const hookList = z.object({ data: z.array(z.object({ hooks: z.array(hook) })) });
const mcpServer = z.object({ env_vars: z.array(z.unknown()).nullish() });
const userConfig = z.object({ config: z.object({ mcp_servers: z.record(z.string(), mcpServer).nullish() }) });

const ownSandboxAdvice =
  'The sandbox has no network and keeps .git read-only. To run git add, git commit, git push or a command that the ' +
  'sandbox blocks, ask for escalated permissions for that command alone: no pipe, redirection, substitution or cd. ' +
  'The request is answered from your grants, or else by the owner.';
const outerSandboxAdvice =
  'You run in a sandbox that enforces your grants. If it blocks a git command that you need, run that command alone: ' +
  'no pipe, redirection, substitution or cd. The owner is then asked, as they are about a host that is blocked.';

/** Hooks are passed as flags, since `hooks/list` does not include a thread's settings. */
export function buildHookFlags(turn: Turn): string[] {
  // A JSON string is a TOML string too.
  const command = JSON.stringify(turn.getHookCommand('codex'));
  return hookEvents.flatMap((event) => {
    const timeout = ['Interrupt', 'SessionEnd'].includes(event) ? 3 : 10;
    return ['--config', `hooks.${event}=[{hooks=[{type="command",command=${command},timeout=${timeout}}]}]`];
  });
}

/** Builds a thread's start or resume settings from the `hooks/list` and `config/read` responses. None is persisted. */
export function buildThreadSettings(turn: Turn, hooks: unknown, config: unknown): object {
  const ownHooks = hookList
    .parse(hooks)
    .data.flatMap((directory) => directory.hooks)
    .filter(({ source, command }) => source === 'sessionFlags' && command === turn.getHookCommand('codex'));
  if (ownHooks.length === 0) turn.log("Codex has not loaded Watchbill's hooks. A managed policy may forbid them.");

  return {
    model: turn.model,
    developerInstructions: `${turn.instructions}\n\n${turn.isSandboxed ? outerSandboxAdvice : ownSandboxAdvice}`,
    ...(turn.isSandboxed ? { sandbox: 'danger-full-access', approvalPolicy: 'untrusted' } : ownSandboxSettings),
    // Send approval requests to this driver, even if the user has configured a model as reviewer.
    approvalsReviewer: 'user',
    config: {
      model_reasoning_effort: turn.effort,
      'features.hooks': true,
      'hooks.state': Object.fromEntries(ownHooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
      ...(!turn.isSandboxed && buildPermissionProfile(turn)),
      mcp_servers: buildMcpServers(turn, userConfig.parse(config).config.mcp_servers ?? {}),
    },
  };
}

const ownSandboxSettings = {
  permissions: 'watchbill',
  approvalPolicy: {
    granular: {
      sandbox_approval: true,
      rules: true,
      skill_approval: false,
      request_permissions: false,
      mcp_elicitations: false,
    },
  },
};

function buildPermissionProfile({ allow, cwd, env }: Turn): object {
  const writablePaths = isGranted('edit', allow) ? [cwd, env.TMPDIR || '/tmp'] : [];
  return {
    default_permissions: 'watchbill',
    'permissions.watchbill.filesystem': {
      ':root': 'read',
      ...Object.fromEntries(writablePaths.map((path) => [path, 'write'])),
    },
  };
}

/** Disables the user's MCP servers and enables Watchbill's. */
function buildMcpServers(turn: Turn, userServers: Readonly<Record<string, z.infer<typeof mcpServer>>>): object {
  // Codex merges this into the user's table of the same name, and rejects a `url` next to the `command` that `connect`
  // writes there. That command receives this turn's token, so it is equivalent.
  const isConnected = userServers.watchbill?.env_vars?.includes('WATCHBILL_TOKEN');
  const transport = isConnected ? {} : { url: turn.mcpUrl, bearer_token_env_var: 'WATCHBILL_TOKEN' };
  return {
    ...Object.fromEntries(Object.keys(userServers).map((name) => [name, { enabled: false }])),
    watchbill: { ...transport, enabled: true, required: true, default_tools_approval_mode: 'approve' },
  };
}
