import { once } from 'node:events';
import { getErrorMessage } from '../../common/errors.ts';
import type { HostChannel, Parcel, SendResult } from '../../domain/notices/parcel.ts';

const timeoutMs = 10_000;

export async function callHost(channel: HostChannel | undefined, parcel: Parcel): Promise<SendResult> {
  if (!channel) return { kind: 'retry', cause: 'its function is missing from the option `channels` of some process' };
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    await Promise.race([channel(parcel, signal), once(signal, 'abort').then(() => signal.throwIfAborted())]);
    return { kind: 'accepted', restMs: 0 };
  } catch (error) {
    return { kind: 'retry', cause: getErrorMessage(error).slice(0, 200) };
  }
}
