import { type ErrorCode, getErrorMessage, WatchbillError } from '../common/errors.ts';

export interface Connection {
  /** Such as `http://127.0.0.1:7420`. */
  readonly url: string;
  readonly token: string;
  /** The default for calls without a `project`. */
  readonly project?: string | undefined;
}

/** The part of `fetch` that a call needs. */
export type Transport = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: string },
) => Promise<{ readonly status: number; text(): Promise<string> }>;

export function getEndpointUrl({ url }: Connection, name: string): string {
  return `${url.replace(/\/+$/, '')}/api/v1/${name}`;
}

export function getAuthorizationHeaders({ token }: Connection): { authorization: string } {
  // An HTTP library would also reject this token, but would include it in the error message.
  if (!/^[!-~]+$/.test(token ?? '')) {
    throw new WatchbillError(
      'unauthenticated',
      'The token is missing, or holds a space or a stray character. Copy it again.',
    );
  }
  return { authorization: `Bearer ${token}` };
}

export function createUnreachableError({ url }: Pick<Connection, 'url'>, error: unknown): WatchbillError {
  const cause = getErrorMessage((error as Error).cause ?? error);
  const message = `Watchbill does not answer at ${url} (${cause}). Start it with \`watchbill up\`, or check WATCHBILL_URL.`;
  return new WatchbillError('server_unreachable', message, { cause: error });
}

/** Returns the result in a response body, or throws the error that it encodes. */
export function parseResult(connection: Pick<Connection, 'url'>, status: number, text: string): unknown {
  let body: { error?: { code?: ErrorCode; message?: string } } | null;
  try {
    body = JSON.parse(text);
  } catch {
    body = null;
  }
  if (body && status === 200) return body;
  const { code, message } = body?.error ?? {};
  throw code && message
    ? new WatchbillError(code, message)
    : createUnreachableError(connection, `HTTP ${status} from something else`);
}

export async function callOperation(
  connection: Connection,
  transport: Transport,
  name: string,
  input: object,
): Promise<unknown> {
  const headers = { ...getAuthorizationHeaders(connection), 'content-type': 'application/json' };
  const body = JSON.stringify({ project: connection.project, ...input });
  const { status, text } = await transport(getEndpointUrl(connection, name), { method: 'POST', headers, body })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch((error: unknown): never => {
      throw createUnreachableError(connection, error);
    });
  return parseResult(connection, status, text);
}
