// An ACP agent that follows the script in its first argument, and logs each request on standard error.
import { spawnSync } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk/unstable';

const {
  capabilities = {},
  errors = {},
  steps = [],
  replay = [],
  response = {},
  configOptions,
  modes,
} = JSON.parse(process.argv[2]);
const { agent: methods, client: clientMethods } = acp.methods;
const createTextUpdate = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let promptCount = 0;
const agent = acp.agent({ name: 'scripted' });

function handleMethod(method, handler) {
  agent.onRequest(method, ({ params, client }) => {
    console.error(JSON.stringify({ method, ...params }));
    if (errors[method]) throw new acp.RequestError(errors[method].code, 'It failed', errors[method].data);
    const { sessionId } = params;
    return handler({
      sendUpdate: (update, id = sessionId) => client.notify(clientMethods.session.update, { sessionId: id, update }),
      ask: (toolCall, kinds = ['allow_always', 'allow_once', 'reject_once']) => {
        const options = kinds.map((kind) => ({ kind, optionId: kind, name: kind }));
        return client.request(clientMethods.session.requestPermission, { sessionId, toolCall, options });
      },
    });
  });
}

handleMethod(methods.initialize, () => ({ protocolVersion: 1, agentCapabilities: capabilities }));
handleMethod(methods.session.new, () => ({ sessionId: 'fresh', configOptions, modes }));
handleMethod(methods.session.setMode, () => ({}));
handleMethod(methods.session.resume, () => ({}));
handleMethod(methods.session.setConfigOption, () => ({ configOptions }));
handleMethod(methods.session.load, async ({ sendUpdate }) => {
  await sendUpdate({ sessionUpdate: 'tool_call', toolCallId: 'old', title: 'An old call' });
  await sendUpdate(createTextUpdate('An old answer. '));
  for (const update of replay) await sendUpdate(update);
  return {};
});
handleMethod(methods.session.prompt, async ({ sendUpdate, ask }) => {
  promptCount++;
  for (const step of steps.filter(({ once }) => !once || promptCount === 1)) {
    if (step.say) await sendUpdate(createTextUpdate(step.say));
    if (step.update) await sendUpdate(step.update, step.sessionId);
    if (step.ask) await sendUpdate(createTextUpdate((await ask(step.ask, step.kinds)).outcome.optionId ?? 'cancelled'));
    if (step.run) await sendUpdate(createTextUpdate(spawnSync('sh', ['-c', step.run], { encoding: 'utf8' }).stdout));
    if (step.exit !== undefined) process.exit(step.exit);
    if (step.linger) setInterval(() => {}, 1_000);
    if (step.hang) await new Promise(() => {});
  }
  return { stopReason: 'end_turn', ...response };
});
agent.connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
