export interface PostRequest {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** JSON, unless `headers` gives another content type. */
  readonly body: string;
}

export type PostResult =
  | { readonly kind: 'answered'; readonly status: number; readonly headers: Headers; readonly body: string }
  | { readonly kind: 'unreachable'; readonly cause: string };

const timeoutMs = 10_000;

/** Sends one POST and follows no redirect. A failure's `cause` never includes `url`, which may be a secret. */
export async function sendPostRequest(
  { url, headers, body }: PostRequest,
  startedAtMs: number = Date.now(),
): Promise<PostResult> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'watchbill', ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(Math.max(0, startedAtMs + timeoutMs - Date.now())),
    });
    return {
      kind: 'answered',
      status: response.status,
      headers: response.headers,
      body: await readBodyPrefix(response),
    };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return {
      kind: 'unreachable',
      cause: name === 'TimeoutError' ? 'no answer in 10 s' : (cause?.code ?? 'no connection'),
    };
  }
}

/** Stops after 65,536 characters, enough for a chat service to echo the longest message with every character escaped. */
async function readBodyPrefix(response: Response): Promise<string> {
  let text = '';
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.length > 65_536) break;
  }
  return text;
}
