import type { FastifyReply, FastifyRequest } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import type { Changes } from '../runtime/changes.ts';

/** So that a token is checked again, and a quiet stream is not cut by a proxy. The page reconnects. */
const lifeMs = 45_000;
const streamsMax = 200;

/** Server-sent events that say only "read again". */
export function createChangeStreams(changes: Changes): {
  serve(request: FastifyRequest, reply: FastifyReply): void;
  close(): void;
} {
  const open = new Set<FastifyReply['raw']>();
  return {
    serve({ caller }, reply) {
      if (caller.kind !== 'owner') throw new WatchbillError('forbidden', 'The change stream needs the owner’s token.');
      if (open.size >= streamsMax)
        throw new WatchbillError('rate_limited', `A server holds ${streamsMax} change streams. Close one first.`);
      const { raw } = reply.hijack();
      raw
        .writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' })
        .write(': connected\n\n');
      const stop = changes.listen(() => raw.writableEnded || raw.write('event: changed\ndata: {}\n\n'));
      const timer = setTimeout(() => raw.end(), lifeMs);
      open.add(raw);
      raw.on('close', () => {
        stop();
        clearTimeout(timer);
        open.delete(raw);
      });
    },
    close() {
      for (const response of open) response.destroy();
    },
  };
}
