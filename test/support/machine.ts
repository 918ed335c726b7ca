import { expect } from 'vitest';
import { authenticate, type Caller } from '../../src/domain/tokens/queries.ts';
import type { Report } from '../../src/relay/turn-process-store.ts';
import type { Fleet } from './fleet.ts';

export type TestMachine = Awaited<ReturnType<typeof addMachine>>;
export type LaunchedAgent = Awaited<ReturnType<TestMachine['agent']>>;

/** Adds a machine with a simulated relay, which calls the same operations as the real one. */
export async function addMachine(fleet: Fleet, lanes = 4, machine = 'box') {
  const as = async (token: string) => fleet.as((await authenticate(fleet.engine.context.database, token)) as Caller);
  const { token } = await fleet.owner.machines.add({ name: machine });
  const { relay } = await as(token);
  const sync = () => relay.sync({ readings: { lanes, freeBytes: 8e9, load: 0.5, cores: 2 }, unsandboxedAgents: [] });
  await sync();

  async function agent(name: string, more = {}) {
    const launched = await fleet.agent(name, { surface: 'claude-cli', machine, ...more });
    /** Begins a turn for the latest wake. If `registers` is true, also reports the harness's native session id. */
    async function begin({ registers = true } = {}) {
      const wake = launched.lastWake().id;
      const order = (await relay.begin({ wake })).order ?? expect.fail('there is no order');
      const api = await as(order.token);
      const nativeId = registers ? `native-${order.wake.session}` : null;
      if (nativeId) await api.relay.progress({ nativeId });
      return {
        ...order,
        api,
        session: order.wake.session,
        hook: (event: 'call-start' | 'call-end' | 'prompt' = 'call-end', call = {}) =>
          api.hooks.fire({
            nativeId: 'n',
            event,
            mayInject: true,
            call: { id: '1', name: 'Bash', summary: '', ...call },
          }),
        finish: (report: Partial<Report> = {}) =>
          relay.finish({ wake, ending: 'exited', exitCode: 0, nativeId, lines: [], ...report }),
      };
    }
    return { ...launched, begin, turn: async (report: Partial<Report> = {}) => (await begin()).finish(report) };
  }
  return { token, relay, sync, agent };
}
