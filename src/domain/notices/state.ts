import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { ChatPlace } from './bot.ts';
import type { SendResult } from './parcel.ts';

/** Text for a bridged chat, in place of notices. */
export interface Line {
  readonly text: string;
  /** The room's message that it is part of, and the one which that answers. */
  readonly messageId: string | null;
  readonly answers: string | null;
  /** For Watchbill's own answer to a line in the chat. */
  readonly replyTo: ChatPlace | null;
}

/** What one channel still owes the owner. The row is deleted when it is `sent` or `withdrawn`. */
export type Delivery = {
  readonly id: string;
  readonly channelId: string;
  readonly noticeIds: readonly number[];
  readonly line: Line | null;
  /** An attempt began and its result is unknown, so it may have arrived and must keep its id. */
  readonly inDoubt: boolean;
  /** How many messages of a split approval the channel has accepted. */
  readonly sentPartCount: number;
  readonly queuedAtMs: number;
} & (
  | { readonly status: 'pending'; readonly deadlineAtMs: number; readonly error: null }
  | { readonly status: 'dead'; readonly deadlineAtMs: null; readonly error: string }
  | { readonly status: 'sent' | 'withdrawn'; readonly deadlineAtMs: null; readonly error: null }
);

export type DeliveryEvent =
  /** A delivery is attempted at its deadline, or when its channel's backoff ends if that is later. */
  | { readonly type: 'begin-attempt' }
  /** `wasInDoubt`: this attempt's failure says nothing of an earlier one whose result was lost. */
  | {
      readonly type: 'finish-attempt';
      readonly result: SendResult;
      readonly wasInDoubt: boolean;
      /** Set if another part follows the one that was attempted. */
      readonly nextPartIndex?: number | undefined;
    }
  /** These notices no longer need it: their questions are closed, or another delivery carries them. */
  | { readonly type: 'remove-notices'; readonly noticeIds: readonly number[] }
  | { readonly type: 'dead-letter'; readonly error: string }
  | { readonly type: 'retry' };

export type DeliveryEffect = {
  readonly type: 'delivery-sent' | 'delivery-part-sent';
  readonly delivery: Delivery;
  readonly place: ChatPlace | undefined;
};

export function transitionDelivery(
  delivery: Delivery,
  event: DeliveryEvent,
  { nowMs }: TransitionContext,
): Transition<Delivery, DeliveryEffect> {
  const allowedStatus = event.type === 'retry' ? 'dead' : 'pending';
  if (delivery.status !== allowedStatus) return rejectEvent(`Delivery "${delivery.id}"`, delivery, event);
  const closed = { ...delivery, deadlineAtMs: null, error: null };

  switch (event.type) {
    case 'begin-attempt':
      return transitionTo({ ...delivery, inDoubt: true });
    case 'finish-attempt': {
      const { result, wasInDoubt: inDoubt, nextPartIndex } = event;
      if (result.kind === 'accepted' && nextPartIndex !== undefined)
        return transitionTo(
          { ...delivery, inDoubt: false, sentPartCount: nextPartIndex },
          { type: 'delivery-part-sent', delivery, place: result.place },
        );
      if (result.kind === 'accepted')
        return transitionTo({ ...closed, status: 'sent' }, { type: 'delivery-sent', delivery, place: result.place });
      return transitionTo(
        result.kind === 'refused'
          ? { ...closed, inDoubt, status: 'dead', error: result.cause }
          : { ...delivery, inDoubt },
      );
    }
    case 'remove-notices': {
      const removedIds = new Set(event.noticeIds);
      const noticeIds = delivery.noticeIds.filter((id) => !removedIds.has(id));
      return transitionTo(noticeIds.length > 0 ? { ...delivery, noticeIds } : { ...closed, status: 'withdrawn' });
    }
    case 'dead-letter':
      return transitionTo({ ...closed, status: 'dead', error: event.error });
    case 'retry':
      return transitionTo({
        ...delivery,
        status: 'pending',
        error: null,
        sentPartCount: 0,
        queuedAtMs: nowMs,
        deadlineAtMs: nowMs,
      });
  }
}
