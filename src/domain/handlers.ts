import type { Effect, Transaction } from '../db/transaction.ts';
import type { EffectHandlers } from '../runtime/actor.ts';
import { agentHandlers } from './agents/handlers.ts';
import type { AgentEffect } from './agents/table.ts';
import { approvalHandlers } from './approvals/handlers.ts';
import type { ApprovalEffect } from './approvals/state.ts';
import { chiefHandlers } from './chief/handlers.ts';
import type { RunEffect } from './chief/state.ts';
import { electionHandlers } from './elections/handlers.ts';
import type { ElectionEffect } from './elections/state.ts';
import { itemHandlers } from './items/handlers.ts';
import type { ItemEffect } from './items/state.ts';
import { landingHandlers } from './landings/handlers.ts';
import type { LandingEffect } from './landings/state.ts';
import { launchHandlers } from './launches/handlers.ts';
import type { LaunchEffect } from './launches/state.ts';
import { deliveryHandlers } from './notices/handlers.ts';
import type { DeliveryEffect } from './notices/state.ts';
import { obligationHandlers } from './obligations/handlers.ts';
import type { ObligationEffect } from './obligations/state.ts';
import { questionHandlers } from './questions/handlers.ts';
import type { QuestionEffect } from './questions/state.ts';
import { requestHandlers } from './requests/handlers.ts';
import type { RequestEffect } from './requests/state.ts';
import { sessionHandlers } from './sessions/handlers.ts';
import type { SessionEffect } from './sessions/state.ts';
import { turnHandlers } from './turns/handlers.ts';
import type { TurnEffect } from './turns/state.ts';

type DomainEffect =
  | AgentEffect
  | SessionEffect
  | TurnEffect
  | RequestEffect
  | ElectionEffect
  | LaunchEffect
  | ItemEffect
  | LandingEffect
  | QuestionEffect
  | ApprovalEffect
  | ObligationEffect
  | RunEffect
  | DeliveryEffect;

/** A new effect does not compile until its capability's handlers.ts handles it. */
const handlers: EffectHandlers<DomainEffect> = {
  ...agentHandlers,
  ...sessionHandlers,
  ...turnHandlers,
  ...requestHandlers,
  ...electionHandlers,
  ...launchHandlers,
  ...itemHandlers,
  ...landingHandlers,
  ...questionHandlers,
  ...approvalHandlers,
  ...obligationHandlers,
  ...chiefHandlers,
  ...deliveryHandlers,
};

export async function handleEffect(tx: Transaction, effect: Effect): Promise<void> {
  // The key ties each handler to its own effect, which the compiler cannot follow through an index.
  const handler = handlers[effect.type as DomainEffect['type']] as (tx: Transaction, effect: Effect) => unknown;
  await handler(tx, effect);
}
