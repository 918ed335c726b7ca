import { Webhook } from 'standardwebhooks';

/** Headers that sign `body` as Standard Webhooks specifies. `id` must be the same for every retry of one delivery. */
export function createSignatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const now = new Date();
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
}
