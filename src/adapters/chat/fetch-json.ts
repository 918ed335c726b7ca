import { createOutageError } from './errors.ts';

export interface JsonResponse<Body> {
  readonly status: number;
  /** Undefined when the response is not JSON, such as a proxy's error page. */
  readonly body: Body | undefined;
}

export const requestTimeoutMs = 10_000;

/** Sends one request with the global `fetch`, which applies the process's proxy settings. */
export async function fetchJson<Body>(
  platform: string,
  url: string,
  init: RequestInit,
  timeoutMs: number = requestTimeoutMs,
): Promise<JsonResponse<Body>> {
  const timeoutSignal = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any(init.signal ? [init.signal, timeoutSignal] : [timeoutSignal]);
  try {
    const response = await fetch(url, { ...init, redirect: 'manual', signal });
    return { status: response.status, body: parseJson<Body>(await response.text()) };
  } catch (error) {
    if (timeoutSignal.aborted) throw createOutageError(platform, `timeout after ${timeoutMs / 1_000} s`);
    // The error's message may quote `url`, which contains the Telegram token.
    const cause = error instanceof Error ? error.cause : undefined;
    throw createOutageError(platform, cause instanceof Error && 'code' in cause ? `${cause.code}` : 'no connection');
  }
}

/** Returns undefined for invalid JSON. `Value` is the platform's published type, and is not validated. */
export function parseJson<Value>(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
