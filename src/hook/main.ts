// The hook command: `main.cjs claude|codex [CONNECTION_FILE]`. It runs twice per tool call, so imports are minimal.

import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { HookReply } from '../protocol/hook.ts';
import { applyProxyEnvironment, isLoopbackAddress } from '../settings/proxy.ts';
import { postJson, resolveEndpoint } from './endpoint.ts';
import { buildHookOutput, toHookEvent } from './event.ts';

/** A connected session is interactive. A launched one is not, and its machine may be under load. */
const timeoutMs = { connected: 800, launched: 2_500 };
/** After a timeout, hooks send no requests for this long. */
const cooldownMs = 30_000;

/** Returns the path of the file whose mtime records the last timeout. */
function getStallFilePath(connectionFile: string | undefined, url: string): string {
  if (connectionFile !== undefined) return `${connectionFile}.stalled`;
  return `${process.env.TMPDIR || '/tmp'}/watchbill-${process.getuid?.()}-${url.replace(/\W+/g, '-')}.stalled`;
}

function exitOnTimeout(stallFile: string): never {
  try {
    // Recreate the file exclusively, so that a symlink in a shared directory is not followed.
    rmSync(stallFile, { force: true });
    writeFileSync(stallFile, '', { flag: 'wx', mode: 0o600 });
  } finally {
    process.exit(0);
  }
}

async function runHook(harness: string | undefined, connectionFile: string | undefined): Promise<void> {
  // Read stdin before any early return, or the harness would write to a closed pipe.
  const input = readFileSync(0, 'utf8');
  if (harness !== 'claude' && harness !== 'codex') return;
  // A launched session loads its user's hooks as well as its own.
  if (connectionFile !== undefined && process.env.WATCHBILL_SESSION) return;
  const payload = JSON.parse(input);
  const event = toHookEvent(harness, payload);
  if (event === undefined) return;

  const endpoint = resolveEndpoint(connectionFile);
  // Skipped for a local server, because applying a proxy loads `fetch`, which takes longer than the rest of a hook.
  if (!isLoopbackAddress(new URL(endpoint.url).host)) applyProxyEnvironment();
  const stallFile = getStallFilePath(connectionFile, endpoint.url);
  const isInCooldown =
    Math.abs(Date.now() - (statSync(stallFile, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < cooldownMs;
  const isDoctor = payload.watchbill_doctor === true;
  if (isInCooldown && !isDoctor) return;
  const timer = setTimeout(
    exitOnTimeout,
    connectionFile === undefined ? timeoutMs.launched : timeoutMs.connected,
    stallFile,
  );

  const { status, text } = await postJson(endpoint, '/api/v1/hooks.fire', event);
  if (isDoctor) writeFileSync(1, String(status));
  if (status !== 200 || !event.mayInject) return;
  const { context, delivery }: HookReply = JSON.parse(text);
  if (!context) return;
  writeFileSync(1, JSON.stringify(buildHookOutput(payload.hook_event_name, context)));
  // Confirm only after the write, since unconfirmed mail is delivered again.
  timer.refresh();
  if (delivery) await postJson(endpoint, '/api/v1/hooks.confirm', { delivery });
}

// Always exit with 0, so that no error reaches the agent. `watchbill doctor` diagnoses failures.
void runHook(process.argv[2], process.argv[3]).finally(() => process.exit(0));
