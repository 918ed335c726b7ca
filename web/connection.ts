import { createParser } from 'eventsource-parser';
import { createUnreachableError, parseResult } from '../src/http/call.ts';
import { type Api, withOperations } from '../src/protocol/api.ts';

const storageKey = 'watchbill-page';
const server = { url: location.origin };

function headers(): Record<string, string> {
  return { 'content-type': 'application/json', 'x-watchbill-page': localStorage.getItem(storageKey) ?? '' };
}

export function isSignedIn(): boolean {
  return localStorage.getItem(storageKey) !== null;
}

function forget(): void {
  localStorage.removeItem(storageKey);
  location.reload();
}

async function post(path: string, body: object): Promise<unknown> {
  const half = localStorage.getItem(storageKey);
  const response = await fetch(path, { method: 'POST', headers: headers(), body: JSON.stringify(body) }).catch(
    (error: unknown): never => {
      throw createUnreachableError(server, error);
    },
  );
  // Unless another tab has signed in meanwhile.
  if (response.status === 401 && path !== '/sign-in' && half === localStorage.getItem(storageKey)) forget();
  return parseResult(server, response.status, await response.text());
}

export function apiFor(project: string): Api {
  return withOperations({}, (name, input) => post(`/api/v1/${name}`, { project, ...input }));
}

/** Uses the code of a sign-in link, if the address has one. It is in the fragment, which reaches no log. */
export async function signIn(): Promise<void> {
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  if (!code) return;
  history.replaceState(null, '', '#/');
  localStorage.setItem(storageKey, ((await post('/sign-in', { code })) as { page: string }).page);
}

export async function signOut(): Promise<void> {
  await post('/sign-out', {});
  forget();
}

const gapMinMs = 400;
const gapMaxMs = 5_000;
/** A page rests this many times as long as its reads took, so a large or busy server is asked less often. */
const restFactor = 20;
const reconnectMs = 2_000;

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** However often the result is called, `refresh` runs once at a time, and once more after the last call. */
function paced(refresh: () => Promise<unknown>): () => Promise<void> {
  let isStale = false;
  let isRunning = false;
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    while (isStale) {
      isStale = false;
      const startMs = performance.now();
      await refresh();
      await pause(Math.min(gapMaxMs, Math.max(gapMinMs, (performance.now() - startMs) * restFactor)));
    }
    isRunning = false;
  };
}

/** Calls `refresh` whenever the server has news, and when its stream opens or breaks, for the life of the page. */
export async function followChanges(refresh: () => Promise<unknown>): Promise<never> {
  const onEvent = paced(refresh);
  // A browser opens six connections to a server at most, so a hidden tab gives up its stream.
  let stream = new AbortController();
  document.addEventListener('visibilitychange', () => document.hidden && stream.abort());

  for (;;) {
    while (document.hidden)
      await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
    stream = new AbortController();
    try {
      const { ok, body } = await fetch('/api/v1/changes', { headers: headers(), signal: stream.signal });
      if (!ok || !body) throw new Error('The stream was refused.');
      // For whatever was written while no stream was open.
      void onEvent();
      const parser = createParser({ onEvent });
      await body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: parser.feed }));
    } catch {
      if (stream.signal.aborted) continue;
      void onEvent();
      await pause(reconnectMs);
    }
  }
}
