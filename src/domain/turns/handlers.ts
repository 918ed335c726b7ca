import type { EffectHandlers } from '../../runtime/actor.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { notifyRelay } from '../agents/stream-hosts.ts';
import { reviewMessageElection } from '../elections/actor.ts';
import { sendRequestEvents } from '../requests/actor.ts';
import { isUndelivered } from '../requests/state.ts';
import { lockOpenSession, sendEventIfOpen } from '../sessions/actor.ts';
import { restartOpenCalls } from '../sessions/tool-calls.ts';
import { sendTurnEvent } from './actor.ts';
import { moveCursors } from './backlog.ts';
import { recordProcessGone, releaseProcessResources, withdrawDispatchedTurns } from './finish.ts';
import { markWakeInjected } from './injection.ts';
import type { TurnEffect } from './state.ts';
import { loadWakePayload, transmitWake } from './wakes.ts';

export const turnHandlers: EffectHandlers<TurnEffect> = {
  async 'transmit-wake'(tx, { turn }) {
    transmitWake(tx, await lockAgentOf(tx, turn), await loadWakePayload(tx, turn));
  },

  async 'wake-injected'(tx, { turn }) {
    await markWakeInjected(tx, await lockAgentOf(tx, turn), turn);
  },

  async 'wake-acknowledged'(tx, { turn, activeTurnId }) {
    const agent = await lockAgentOf(tx, turn);
    const requests = agent.requests.filter((request) => request.wakeId === turn.id && isUndelivered(request));
    await sendRequestEvents(tx, requests, { type: 'accept', turnId: activeTurnId });
    moveCursors(tx, agent.id, turn.cursors);
    const joinedTurn = agent.openTurns.find(({ id }) => id === activeTurnId && id !== turn.id);
    if (joinedTurn) await sendTurnEvent(tx, joinedTurn, { type: 'join', messageIds: turn.messageIds });
  },

  async 'release-requests'(tx, { turn, ending }) {
    const agent = await lockAgentOf(tx, turn);
    const accepted = agent.requests.filter(({ turnId }) => turnId === turn.id);
    await sendRequestEvents(tx, accepted, { type: 'end-turn', ending, sessionId: turn.sessionId });
    if (turn.endedAtMs === null) return;
    const unacknowledged = agent.requests.filter((request) => request.wakeId === turn.id && isUndelivered(request));
    await sendRequestEvents(tx, unacknowledged, { type: 'requeue' });
  },

  async 'answer-time-ended'(tx, { turn }) {
    const { requests } = await lockAgentOf(tx, turn);
    for (const request of requests.filter(({ turnId, kind }) => turnId === turn.id && kind === 'election'))
      await reviewMessageElection(tx, request);
  },

  async 'approval-wait-ended'(tx, { turn }) {
    notifyRelay(tx, await lockAgentOf(tx, turn));
    restartOpenCalls(tx, turn.sessionId);
    await sendEventIfOpen(tx, turn, { type: 'restart-idle-clock' });
  },

  async 'stop-process'(tx, { turn }) {
    const agent = await lockAgentOf(tx, turn);
    notifyRelay(tx, agent);
    if (turn.endedAtMs === null) return;
    await withdrawDispatchedTurns(tx, agent, turn.sessionId);
    await releaseProcessResources(tx, agent, turn);
  },

  async 'process-lost'(tx, { turn }) {
    const session = await lockOpenSession(tx, turn);
    if (session) await recordProcessGone(tx, session, turn, 'Its relay did not report the end of the turn in time');
  },
};
