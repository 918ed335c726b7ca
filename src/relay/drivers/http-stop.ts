import type { VendorStop } from '../../protocol/turn.ts';

/**
 * Classifies a failure by HTTP status alone. No `status` means that the provider was unreachable, which is transient.
 */
export function classifyHttpStatus(status: number | null | undefined): VendorStop['kind'] {
  if (!status || status === 408 || status >= 500) return 'overloaded';
  const kinds: Partial<Record<number, VendorStop['kind']>> = {
    401: 'credentials',
    402: 'billing',
    403: 'credentials',
    426: 'client-refused',
    429: 'rate-limited',
  };
  return kinds[status] ?? 'rejected';
}
