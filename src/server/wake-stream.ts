import type { ServerResponse } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import { findAgent } from '../domain/agents/queries.ts';
import type { Engine } from '../runtime/engine.ts';
import type { WakeSink } from '../runtime/streams.ts';

/** Keeps proxies from closing a quiet stream, and lets both ends notice a dead one. */
const heartbeatMs = 15_000;
/** A reader with this much unread data is disconnected. Its mail stays pending and is resent when it reconnects. */
const unreadBytesMax = 32 * 2 ** 20;

/** An agent's own, or for a machine's token that of the agent named in `?agent=`. A launched agent's wakes go only to its relay. */
async function resolveAgentId({ context }: Engine, { caller, query }: FastifyRequest): Promise<number> {
  const name = caller.kind === 'agent' ? caller.name : String((query as { agent?: string }).agent).replaceAll('\0', '');
  const agent = await context.database.transaction((tx) => findAgent(tx, name));
  if (caller.kind === 'agent' && agent?.surface === 'api') return agent.id;
  if (caller.kind === 'machine' && agent?.machineId === caller.machineId) return agent.id;
  const cause = {
    agent: `${name} is on the surface ${agent?.surface}, which takes no wakes from a stream of its own.`,
    machine: 'That agent does not run on this machine.',
  }[caller.kind as string];
  throw new WatchbillError(
    'forbidden',
    cause ?? `The wake stream needs an agent’s token, and this one is of kind ${caller.kind}.`,
  );
}

export async function serveWakeStream(engine: Engine, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const { streams } = engine;
  const agentId = await resolveAgentId(engine, request);
  const response: ServerResponse = reply.raw;
  const write = (event: string): void => {
    // The headers wait for the first write, so that an agent which sees them is already reachable.
    if (!response.headersSent) {
      reply.hijack();
      response.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-store',
        'x-accel-buffering': 'no',
      });
    }
    if (response.writableLength > unreadBytesMax) response.destroy();
    else if (!response.writableEnded) response.write(event);
  };
  const sink: WakeSink = {
    send: (wake) => write(`event: wake\nid: ${wake.id}\ndata: ${JSON.stringify(wake)}\n\n`),
    nudge: () => write('event: news\ndata: {}\n\n'),
    end: () => response.destroy(),
  };

  await streams.open(agentId, sink);
  const heartbeat = setInterval(() => write(':\n\n'), heartbeatMs);
  const close = (): void => {
    clearInterval(heartbeat);
    streams.close(agentId, sink);
  };
  write(': connected\n\n');
  if (response.destroyed) close();
  else response.on('close', close);
}
