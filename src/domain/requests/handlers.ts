import type { EffectHandlers } from '../../runtime/actor.ts';
import { handleElectionRequestFailure } from '../elections/handlers.ts';
import { handleInvitationFailure } from '../items/invitations.ts';
import { parkSteeringMail } from '../seats/steering.ts';
import { withdrawRequests } from './actor.ts';
import { forwardReportToOwner, notifySender } from './sender-notification.ts';
import type { RequestEffect } from './state.ts';

export const requestHandlers: EffectHandlers<RequestEffect> = {
  'withdraw-requests': withdrawRequests,

  /** Every kind of request has a next actor. */
  async 'request-failed'(tx, { request, failure }) {
    switch (request.kind) {
      case 'election':
        return handleElectionRequestFailure(tx, request, failure);
      case 'invitation':
        return handleInvitationFailure(tx, request, failure);
      case 'steering':
        return failure.kind === 'undelivered'
          ? parkSteeringMail(tx, request.messageId)
          : notifySender(tx, request, failure);
      case 'message':
        return notifySender(tx, request, failure);
      case 'failure-report':
        return failure.kind === 'undelivered' ? forwardReportToOwner(tx, request) : undefined;
      // The run of a chief has a deadline of its own.
      case 'chief':
      case 'notice':
        return undefined;
    }
  },
};
