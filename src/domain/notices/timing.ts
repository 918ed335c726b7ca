import { getDurationMs, type Policy } from '../projects/policy.ts';

export const quietHoursPattern = /^([01]?\d|2[0-3]):([0-5]\d) *- *([01]?\d|2[0-3]):([0-5]\d)$/;

const minutesPerDay = 1_440;
const minuteMs = 60_000;

/** Exponential backoff with a cap, and jitter so that channels do not retry together. `random` is in [0, 1). */
export function getBackoffMs(policy: Policy, failures: number, random: number): number {
  const doubledMs = getDurationMs(policy, 'notices.backoffSeconds') * 2 ** Math.min(failures - 1, 40);
  return Math.ceil(Math.min(doubledMs * (1 + random / 4), getDurationMs(policy, 'notices.backoffMaxMinutes')));
}

/** During quiet hours, when to check again: at their end, and at least half-hourly in case the UTC offset changes. */
export function getQuietHoursEndMs(quietHours: string | null, timeZone: string, nowMs: number): number | undefined {
  const [fromHour = 0, fromMinute = 0, toHour = 0, toMinute = 0] =
    quietHoursPattern
      .exec(quietHours ?? '')
      ?.slice(1)
      .map(Number) ?? [];
  const minutesFromStart = (hour: number, minute: number): number =>
    ((hour - fromHour) * 60 + minute - fromMinute + minutesPerDay) % minutesPerDay;
  const length = minutesFromStart(toHour, toMinute);
  if (length === 0) return undefined;

  const [hour = 0, minute = 0] = new Date(nowMs).toLocaleTimeString('en-GB', { timeZone }).split(':').map(Number);
  const minutesLeft = length - minutesFromStart(hour, minute);
  return minutesLeft > 0 ? nowMs - (nowMs % minuteMs) + Math.min(minutesLeft, 30) * minuteMs : undefined;
}
