import type { Parcel, Target } from '../../domain/notices/parcel.ts';
import { createSignatureHeaders } from '../signed-webhook.ts';
import type { Exchange, ParsedResponse } from './response.ts';

export function createWebhookRequest({ url, secret }: Extract<Target, { kind: 'webhook' }>, parcel: Parcel): Exchange {
  const { id, text, kind, notices } = parcel;
  // The newest notice's time rather than the attempt's, so that every retry has the same body.
  const timestamp = notices
    .map(({ at }) => at)
    .sort()
    .at(-1);
  const body = JSON.stringify({ type: `notice.${kind}`, timestamp, text, kind, notices });
  return {
    request: { url, headers: createSignatureHeaders(secret, id, body), body },
    parseResponse: (): ParsedResponse => ({ isConfirmed: true, restMs: 0 }),
  };
}
