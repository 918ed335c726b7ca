import type { PullRequestReading } from './pull-request.ts';
import type { Readback } from './state.ts';

export function toReadback(reading: PullRequestReading, last: Readback | null, nowMs: number): Readback {
  const open = reading.kind === 'read' ? reading.pullRequest : undefined;
  const queueEntry = open ? (open.queueEntry ?? 'absent') : 'unreadable';
  const arming = !open ? 'unknown' : open.isArmed ? 'armed' : open.queueEntry ? 'consumed' : 'cleared';
  return {
    queueEntry,
    arming,
    detail:
      reading.kind === 'unreadable' ? reading.cause : arming === 'cleared' ? reading.pullRequest.removedFor : null,
    sinceMs: last?.queueEntry === queueEntry && last.arming === arming ? last.sinceMs : nowMs,
    wasInFlight: open ? arming !== 'cleared' : (last?.wasInFlight ?? false),
  };
}

export function describeReadback(readback: Readback | null): string {
  if (!readback) return 'not read yet';
  return `queue-entry=${readback.queueEntry} merge-when-ready=${readback.arming}${readback.detail ? ` (${readback.detail})` : ''}`;
}
