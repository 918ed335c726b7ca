import type { z } from 'zod';
import type { ChatPlace } from '../../domain/notices/bot.ts';
import type { SendResult } from '../../domain/notices/parcel.ts';
import type { PostRequest, PostResult } from '../post.ts';

export type HttpResponse = Extract<PostResult, { kind: 'answered' }>;

/** A request to a service, and the parser for its response. */
export interface Exchange {
  readonly request: PostRequest;
  readonly parseResponse: (response: HttpResponse) => ParsedResponse;
}

/** The service-specific meaning of a response. */
export interface ParsedResponse {
  /** Whether the body confirms a 2xx status. */
  readonly isConfirmed: boolean;
  readonly restMs: number;
  /** The status of an error that was reported with HTTP 200. */
  readonly status?: number | undefined;
  readonly retryAfterMs?: number | undefined;
  /** The cause and remedy of a rejection. Never the service's text, which may echo the URL or the token. */
  readonly rejectionCause?: string | undefined;
  readonly place?: ChatPlace | undefined;
}

const transientStatuses: ReadonlySet<number> = new Set([408, 425, 429]);

export function classifyResponse(result: PostResult, { parseResponse }: Exchange): SendResult {
  if (result.kind === 'unreachable') return { kind: 'retry', cause: result.cause };

  const parsed = parseResponse(result);
  const status = parsed.status ?? result.status;
  if (status < 300 && parsed.isConfirmed) {
    return { kind: 'accepted', restMs: parsed.restMs, ...(parsed.place && { place: parsed.place }) };
  }
  if (status >= 500 || transientStatuses.has(status)) {
    return {
      kind: 'retry',
      cause: status === 429 ? 'HTTP 429: rate limited' : `HTTP ${status}`,
      retryAfterMs: parsed.retryAfterMs ?? parseRetryAfterMs(result.headers),
    };
  }
  return { kind: 'refused', cause: `HTTP ${status}: ${parsed.rejectionCause ?? describeRejection(status)}` };
}

function describeRejection(status: number): string {
  if (status < 300) return 'the answer does not confirm a message; check the URL';
  if (status < 400) return 'redirected; add the channel again with the final URL';
  if (status === 401 || status === 403) return "not allowed; check the channel's credentials";
  if (status === 404 || status === 410) return 'nothing at this URL; add the channel again with a current one';
  return 'request rejected; check the URL and what the receiver expects';
}

function parseRetryAfterMs(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? '';
  // Date.parse accepts almost any string, including "-1". An HTTP date starts with its weekday.
  const dateMs = /^[a-z]{3}/i.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(dateMs) ? convertSecondsToMs(value) : Math.max(0, dateMs - Date.now());
}

export function convertSecondsToMs(seconds: string | number | null | undefined): number | undefined {
  return /^\d{1,9}(\.\d+)?$/.test(String(seconds)) ? Math.ceil(Number(seconds) * 1_000) : undefined;
}

/** Returns undefined if `body` does not match `schema`, as with a proxy's error page. */
export function parseBody<Body>(schema: z.ZodType<Body>, { body }: HttpResponse): Body | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}
