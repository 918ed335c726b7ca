import type { Logger } from 'pino';
import { Engine } from '../runtime/engine.ts';
import type { Settings } from '../settings/settings.ts';

export type ReplicaSettings = Settings & { readonly databaseUrl: string };

/** Starts the engine of a standalone process, with the router from `settings` and warnings sent to `log`. */
export async function startEngine(
  settings: ReplicaSettings,
  { log, servesAgents }: { readonly log: Logger; readonly servesAgents: boolean },
): Promise<Engine> {
  // By default the AI SDK prints to stderr on every call for which it adjusts an option, such as the reasoning effort.
  globalThis.AI_SDK_LOG_WARNINGS = (warning) => log.debug(warning, 'The AI SDK adjusted a model request.');
  const { routerModel } = settings;
  const router = routerModel && (await import('../adapters/model-router.ts')).createModelRouter(routerModel);
  return Engine.start({
    ...settings,
    router,
    servesAgents,
    holdsBots: servesAgents,
    warn: (err, message) => log.warn({ err }, message),
  });
}
