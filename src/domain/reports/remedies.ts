import { formatItemRef } from '../../common/ids.ts';
import type { Remedy } from './finding.ts';
import type { SessionSnapshot } from './snapshot.ts';

export function defineRemedy(
  words: readonly (string | number)[],
  operation: string,
  input: Record<string, unknown>,
): Remedy {
  return { words: ['watchbill', ...words.map(String)], call: { operation, input } };
}

export function createNudgeRemedy({ id }: SessionSnapshot, text: string, replyTo?: string): Remedy {
  return defineRemedy(['send', id, text, ...(replyTo ? ['--reply-to', replyTo] : [])], 'messages.send', {
    to: id,
    text,
    replyTo,
  });
}

export function createEndSessionRemedy({ id }: SessionSnapshot): Remedy {
  return defineRemedy(['session', 'end', id], 'sessions.end', { session: id });
}

export function createReleaseRemedy(worker: SessionSnapshot): Remedy {
  const [item, ...others] = worker.items;
  return item && others.length === 0
    ? defineRemedy(['item', 'release', formatItemRef(item.id)], 'items.release', { ref: formatItemRef(item.id) })
    : createEndSessionRemedy(worker);
}

export function createResumeRemedy({ agent: { name } }: SessionSnapshot): Remedy {
  return defineRemedy(['agent', 'resume', name], 'agents.resume', { name });
}
