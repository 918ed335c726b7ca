/** Every code that a caller can see, with the HTTP status that carries it. */
export const statusOfCode = {
  invalid_input: 400,
  invalid_json: 400,
  invalid_setting: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  already_exists: 409,
  conflict: 409,
  key_reused: 409,
  stale_fence: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  start_failed: 500,
  database_unavailable: 503,
  schema_mismatch: 503,
  server_unreachable: 503,
  temporal_unavailable: 503,
  unhealthy: 503,
} as const;

export type ErrorCode = keyof typeof statusOfCode;

/** A failure with a stable code, whose message names the cause and says what to do. */
export class WatchbillError extends Error {
  readonly code: ErrorCode;
  override readonly name = 'WatchbillError';

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function getErrorMessage(error: unknown): string {
  // Node reports a refused connection to a host with several addresses as an AggregateError with no message.
  if (error instanceof AggregateError && error.message === '') return getErrorMessage(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
