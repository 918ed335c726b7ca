import { fork } from 'node:child_process';
import { type ErrorCode, WatchbillError } from '../../common/errors.ts';
import type { UpSummary } from './summary.ts';
import type { UpListener } from './up.ts';

/** An IPC message from the background process to its parent. */
export type StartEvent =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'ready'; readonly summary: UpSummary }
  | { readonly kind: 'failed'; readonly code: ErrorCode; readonly message: string };

/** Runs `up` in a background process, and resolves once that is ready. */
export async function startDetached(listener: UpListener): Promise<void> {
  const child = fork(new URL('./detached-main.js', import.meta.url), { detached: true, stdio: 'ignore' });
  const summary = await new Promise<UpSummary>((resolve, reject) => {
    child.on('message', (event: StartEvent) => {
      if (event.kind === 'text') listener.show(event.text);
      else if (event.kind === 'ready') resolve(event.summary);
      else reject(new WatchbillError(event.code, event.message));
    });
    child.on('error', reject);
    child.on('close', () => {
      reject(
        new WatchbillError(
          'start_failed',
          'Watchbill exited during startup. Run `watchbill up` without --detach to see the error.',
        ),
      );
    });
  });
  child.disconnect();
  child.unref();
  listener.ready(summary);
}
