import { startServer } from '../server/server.ts';
import type { StartRole } from './replica.ts';
import { startEngine } from './start-engine.ts';

export const start: StartRole = async (settings, log, stops) => {
  const engine = await startEngine(settings, { log, servesAgents: true });
  stops.push(() => engine.stop());
  const server = await startServer(engine, { ...settings, log });
  stops.push(server.stop);
  return server.url;
};
