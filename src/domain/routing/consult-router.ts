import { z } from 'zod';
import { getErrorMessage } from '../../common/errors.ts';
import { toSingleLine } from '../../common/text.ts';
import type { Call, Preparation } from '../../runtime/operation.ts';
import { recordModelUsage } from '../projects/model-usage.ts';
import { getDurationMs } from '../projects/policy.ts';
import { type Advice, findBurst, type RoutingContext } from './plan.ts';
import type { Router, Verdict } from './router.ts';
import { routeByRules } from './rules.ts';

/** Validates the router's result at runtime, because a host's router may be plain JavaScript. */
const verdictSchema = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('each'), reason: z.string() }),
  z.object({ mode: z.literal('one-of-us'), proposals: z.array(z.object({ agent: z.string(), reason: z.string() })) }),
]);

/**
 * Calls the configured model or host router before the write transaction, and only if the rules do not decide the
 * route.
 */
export async function consultRouter(
  { context, caller, read }: Preparation,
  readRoutingContext: (call: Call) => Promise<RoutingContext>,
): Promise<Advice | undefined> {
  const { router, database } = context;
  if (!router || caller.kind === 'agent') return undefined;
  const routingContext = await read(readRoutingContext);
  if (!routingContext || routeByRules(routingContext.post, routingContext.audience) || findBurst(routingContext))
    return undefined;

  let verdict: Verdict;
  try {
    verdict = await callRouterWithTimeout(router, routingContext);
    if (!verdictSchema.safeParse(verdict).success) throw new Error('its verdict has the wrong shape');
  } catch (error) {
    context.warn(error, 'The router failed, so the whole room is woken');
    return { mode: 'failed', reason: `the router failed (${toSingleLine(getErrorMessage(error), 200)})` };
  }
  // Record usage in a separate transaction: the tokens are spent even if the post fails or is only a preview.
  const { usage } = verdict;
  if (usage) {
    await database
      .transaction(async (tx) => recordModelUsage(tx, routingContext.project.id, 'message-routing', usage))
      .catch((error: unknown) => context.warn(error, 'The router’s tokens were not booked'));
  }
  return verdict;
}

function callRouterWithTimeout(router: Router, { project, request }: RoutingContext): Promise<Verdict> {
  const signal = AbortSignal.timeout(getDurationMs(project.policy, 'routing.routerSeconds'));
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error('it did not answer in time')));
    router(request, signal).then(resolve, reject);
  });
}
