// The background process of `watchbill up --detach`.
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { applyProxyEnvironment } from '../../settings/proxy.ts';
import { loadSettings } from '../../settings/settings.ts';
import type { StartEvent } from './detach.ts';
import { startLocalStack } from './up.ts';

/** Never rejects: after the parent has exited, the event is discarded. */
function sendToParent(event: StartEvent): Promise<unknown> {
  return new Promise((resolve) => process.send?.(event, resolve));
}

applyProxyEnvironment();

try {
  await startLocalStack(loadSettings(), {
    show: (text) => void sendToParent({ kind: 'text', text }),
    ready: (summary) => void sendToParent({ kind: 'ready', summary }),
  });
  process.exit(0);
} catch (error) {
  const code = error instanceof WatchbillError ? error.code : 'start_failed';
  await sendToParent({ kind: 'failed', code, message: getErrorMessage(error) });
  process.exit(1);
}
