import { z } from 'zod';
import type { Parcel, Target } from '../../domain/notices/parcel.ts';
import { type Exchange, type HttpResponse, type ParsedResponse, parseBody } from './response.ts';
import { type Limit, truncateText } from './truncate.ts';

// A body that fills the server's 4,096-byte buffer becomes an attachment.
const limit: Limit = { sizeMax: 4_095, getSize: Buffer.byteLength };

const bodySchema = z.object({ event: z.string().optional(), code: z.number().optional() });

const invalidTopicCause = 'the URL names no valid topic; use https://SERVER/TOPIC';
const rejectionCauses: ReadonlyMap<number | undefined, string> = new Map([
  [40_009, invalidTopicCause],
  [40_010, 'the server disallows this topic name; choose another'],
  [40_017, invalidTopicCause],
  [40_024, invalidTopicCause],
  [40_101, 'the token is wrong or expired; create another'],
  [40_301, 'the topic is protected; give a token that may write to it'],
  [40_401, invalidTopicCause],
]);

export function createNtfyRequest({ url, token }: Extract<Target, { kind: 'ntfy' }>, parcel: Parcel): Exchange {
  const headers: Record<string, string> = {
    'content-type': 'text/plain; charset=utf-8',
    'x-title': 'Watchbill',
    'x-priority': parcel.kind === 'attention' ? 'high' : 'default',
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  };
  return { request: { url, headers, body: truncateText(parcel.text, limit) }, parseResponse: parseResponse };
}

function parseResponse(response: HttpResponse): ParsedResponse {
  const body = parseBody(bodySchema, response);
  // By default, ntfy's rate limit allows a client one more request every 5 s.
  return { isConfirmed: body?.event === 'message', restMs: 5_000, rejectionCause: rejectionCauses.get(body?.code) };
}
