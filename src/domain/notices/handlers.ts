import type { EffectHandlers } from '../../runtime/actor.ts';
import { recordChatLine } from './chat-lines.ts';
import { markDelivered } from './queries.ts';
import type { DeliveryEffect } from './state.ts';

export const deliveryHandlers: EffectHandlers<DeliveryEffect> = {
  async 'delivery-sent'(tx, { delivery: { channelId, noticeIds, line }, place }) {
    markDelivered(tx, noticeIds);
    if (place) await recordChatLine(tx, channelId, { ...place, messageId: line?.messageId ?? null, noticeIds });
  },

  async 'delivery-part-sent'(tx, { delivery: { channelId, noticeIds }, place }) {
    if (place) await recordChatLine(tx, channelId, { ...place, messageId: null, noticeIds });
  },
};
