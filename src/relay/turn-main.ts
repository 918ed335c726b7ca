// Entry point of a turn's process. It loads what a turn needs before it has one, then runs the harness through its
// driver, and writes the report to `turnDirectory`.
import { text } from 'node:stream/consumers';
import { writePrivateFile } from '../cli/local/private-file.ts';
import { getErrorMessage } from '../common/errors.ts';
import { getHookCommand } from '../hook/command.ts';
import { callOperation } from '../http/call.ts';
import { nodeTransport } from '../http/node-transport.ts';
import { withOperations } from '../protocol/api.ts';
import { type Ending, endings } from '../protocol/turn.ts';
import { applyProxyEnvironment } from '../settings/proxy.ts';
import type { TurnResult } from './drivers/driver.ts';
import type { SandboxRuntime } from './sandbox/runtime.ts';
import { Transcript } from './transcript.ts';
import { ApprovalClient } from './turn/approval-client.ts';
import { PausableTimeout } from './turn/pausable-timeout.ts';
import { driverLoaders, runTurn, type TurnContext } from './turn/run-turn.ts';
import { UsageMeter } from './turn/usage-meter.ts';
import { getResultPath, notifySignal, type Report, signalByEnding, type TurnInput } from './turn-process-store.ts';

const [cache = '', ...preloads] = process.argv.slice(2);
let runtimeCreation: Promise<SandboxRuntime> | undefined;
function getRuntime(): Promise<SandboxRuntime> {
  runtimeCreation ??= import('./sandbox/runtime.ts').then(({ SandboxRuntime }) =>
    SandboxRuntime.create({ cache, report: () => undefined }),
  );
  return runtimeCreation;
}

applyProxyEnvironment();
const abortController = new AbortController();
const endTurn = (ending: Ending): void => abortController.abort(ending);
process
  .on(signalByEnding.stopped, () => endTurn('stopped'))
  .on(signalByEnding.interrupted, () => endTurn('interrupted'));
async function preloadSandbox(): Promise<void> {
  const [runtime, { warmUpSandbox }] = await Promise.all([getRuntime(), import('./sandbox/probe.ts')]);
  if (preloads.includes('proxy')) await runtime.startProxy();
  await warmUpSandbox(runtime, cache);
  await Promise.all([
    driverLoaders.exec(),
    ...(preloads.includes('proxy') ? [driverLoaders['claude-cli'](), driverLoaders['codex-cli']()] : []),
  ]);
}
// A failure here is repeated, and reported, by the turn that needs the sandbox.
if (preloads.includes('sandbox')) await preloadSandbox().catch(() => undefined);

const inputText = await text(process.stdin);
// The relay has stopped, and never gave this process a turn.
if (inputText === '') process.exit();
const input: TurnInput = JSON.parse(inputText);
const { order, command, url, turnDirectory } = input;
Object.assign(process.env, input.env);

const env = { ...process.env, WATCHBILL_URL: url, WATCHBILL_TOKEN: order.token, WATCHBILL_SESSION: order.wake.session };
const transcript = new Transcript(env);
const api = withOperations({}, (name, body) => callOperation({ url, token: order.token }, nodeTransport, name, body));
const turnTimeout = new PausableTimeout(order.capMs, () => endTurn('capped'));
const approvals = new ApprovalClient(api, abortController.signal);
process.on(notifySignal, () => approvals.notify());

// Progress requests are sent in order and not retried, since the final report repeats the required fields.
let progressQueue: Promise<unknown> = Promise.resolve();
function reportProgress<Result>(sendRequest: () => Promise<Result>): Promise<Result | undefined> {
  const reply = progressQueue.then(sendRequest).catch(() => undefined);
  progressQueue = reply;
  return reply;
}

let nativeId: string | null = null;
const meter = new UsageMeter(
  order.budget,
  (usage, model) => reportProgress(() => api.relay.progress({ usage, model: model?.slice(0, 200) })),
  () => endTurn('over-budget'),
);
const context: TurnContext = {
  env,
  meter,
  getRuntime,
  getHookCommand,
  signal: abortController.signal,
  redact: (variables) => transcript.addSecrets(variables),
  getNativeId: () => nativeId,
  log: (line) => transcript.add(line),
  onStarted(id) {
    nativeId = id;
    void reportProgress(() => api.relay.progress({ nativeId: id }));
  },
  reportEvent: (event) =>
    void reportProgress(() => api.hooks.fire({ ...event, nativeId: nativeId ?? 'none', mayInject: false })),
  async askOwner(request) {
    using _pause = turnTimeout.pause();
    await progressQueue;
    return await approvals.request({ ...request, subject: transcript.sanitize(request.subject) });
  },
  askInBackground: (subject) =>
    void reportProgress(() =>
      approvals.request({ kind: 'question', subject: transcript.sanitize(subject) }, { isBlocking: false }),
    ),
};

if (order.nativeId === null) void reportProgress(() => api.relay.progress());
const result = await runTurn(input, context).catch((error: unknown): TurnResult => {
  transcript.add(getErrorMessage(error));
  return { exitCode: null, text: '' };
});
if (result.stop) transcript.add(result.stop.message);
const report: Report = {
  ...result,
  usage: meter.usage,
  wake: order.wake.id,
  ending: endings.find((ending) => ending === abortController.signal.reason) ?? 'exited',
  nativeId,
  requested: { model: command.model?.slice(0, 200), effort: command.effort },
  lines: transcript.lines,
};
writePrivateFile(
  getResultPath(turnDirectory),
  JSON.stringify(report, (_, value) =>
    typeof value === 'string' ? transcript.sanitize(value.slice(0, 100_000)) : value,
  ),
);
setTimeout(() => process.exit(), 1_000);
void progressQueue.then(() => process.exit());
