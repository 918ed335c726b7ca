import type { Transport } from './call.ts';

type Request = Parameters<Transport>[1] & { signal?: AbortSignal | undefined };

const timeoutMs = 60_000;

/** Replaces `fetch`, which takes longer to load than Node takes to start. */
export function sendNodeRequest(url: string, { body, ...options }: Request): ReturnType<Transport> {
  const { request } = process.getBuiltinModule(
    url.startsWith('https:') ? 'node:https' : 'node:http',
  ) as typeof import('node:http');
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      const text = async (): Promise<string> => (await response.setEncoding('utf8').toArray()).join('');
      resolve({ status: response.statusCode ?? 0, text });
    })
      .on('error', reject)
      .end(body);
  });
}

export const nodeTransport: Transport = (url, init) =>
  sendNodeRequest(url, { ...init, signal: AbortSignal.timeout(timeoutMs) });
