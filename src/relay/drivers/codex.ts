import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { getErrorMessage } from '../../common/errors.ts';
import { CodexEvents } from './codex-events.ts';
import { type CodexRpc, connectToCodex } from './codex-rpc.ts';
import { buildHookFlags, buildThreadSettings } from './codex-settings.ts';
import type { Driver, Turn } from './driver.ts';
import { spawnProgram } from './exec-program.ts';

/** Time for Codex to run its final hooks and exit after stdin is closed. */
const exitTimeoutMs = 10_000;

/** Each of these would make a sandboxed turn ask the owner for a host at its start. */
const offlineFlags = ['features.plugins=false', 'analytics.enabled=false'].flatMap((setting) => ['--config', setting]);

const turnResponse = z.object({ turn: z.object({ id: z.string() }) });
const threadResponse = z.object({
  thread: z.object({ id: z.string() }),
  model: z.string(),
  reasoningEffort: z.string().nullish(),
});

/**
 * Runs one turn of Codex through its app server. `codex exec` gives no class for an error, no plan limits, and no way to
 * grant one command and refuse another.
 */
export const runCodex: Driver = async (turn) => {
  const log = (line: string): void => turn.log(stripVTControlCharacters(line));
  const program = await spawnProgram({
    ...turn,
    log,
    command: [...turn.command, 'app-server', ...buildHookFlags(turn), ...(turn.isSandboxed ? offlineFlags : [])],
  });
  const events = new CodexEvents(turn);
  try {
    const codex = await connectToCodex(program, events, log);
    const { thread, model, reasoningEffort } = threadResponse.parse(await openThread(codex, turn));
    const completed = events.trackThread(thread.id, { model, effort: reasoningEffort ?? undefined });
    const toInput = (text: string): object => ({ threadId: thread.id, input: [{ type: 'text', text }] });
    const started = turnResponse.parse(await codex.request('turn/start', toInput(turn.prompt)));
    events.permissions.steer = (text) =>
      codex.request('turn/steer', { ...toInput(text), expectedTurnId: started.turn.id });
    await Promise.race([completed, program.ended]);
  } catch (error) {
    log(getErrorMessage(error));
  }

  program.stdin.end();
  using _exitTimer = setTimeout(program.terminate, exitTimeoutMs);
  const exitCode = await program.ended;
  // The app server's exit code does not reflect the turn's result, so return the codes that `codex exec` would.
  if (events.hasSucceeded) return { ...events.getRecord(), exitCode: 0 };
  return { ...events.getRecord(), exitCode: exitCode === 0 ? 1 : exitCode };
};

async function openThread(codex: CodexRpc, turn: Turn): Promise<unknown> {
  const [hooks, config] = await Promise.all([
    codex.request('hooks/list', { cwds: [turn.cwd] }),
    codex.request('config/read', { cwd: turn.cwd }),
  ]);
  const settings = buildThreadSettings(turn, hooks, config);
  if (turn.nativeId !== null) {
    try {
      return await codex.request('thread/resume', {
        ...settings,
        threadId: turn.nativeId,
        cwd: turn.cwd,
        excludeTurns: true,
      });
    } catch (error) {
      // Match the message: the code is shared with "already has an active writer", where a new thread would run a
      // duplicate turn.
      if (!/no rollout found|failed to resolve rollout path/.test(getErrorMessage(error))) throw error;
      turn.log(`Codex no longer has conversation ${turn.nativeId}. Beginning a new one.`);
    }
  }
  // Omit `cwd`, which defaults to the process's. Passing it would mark it as trusted in the user's config.toml.
  return codex.request('thread/start', settings);
}
