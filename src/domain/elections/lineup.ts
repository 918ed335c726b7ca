import type { Availability, Presence } from '../agents/availability.ts';
import { getAvailability } from '../agents/availability.ts';
import type { Project } from '../projects/queries.ts';

export interface Candidate {
  readonly id: number;
  readonly name: string;
  readonly availability: Availability;
}

/** Lower ranks sort first. An availability with no rank is not eligible for a lease. */
const rankOf: Readonly<Record<Availability, number | undefined>> = {
  free: 0,
  waking: 1,
  busy: 2,
  silent: 3,
  reconnecting: 3,
  'out-of-budget': undefined,
  stopped: undefined,
  unreachable: undefined,
};

function mayHoldLease({ availability }: Candidate): boolean {
  return rankOf[availability] !== undefined;
}

/** Sorts the eligible candidates by availability, then by index in `preferred`, then by id. */
export function buildLineup(candidates: readonly Candidate[], preferred: readonly number[]): Candidate[] {
  const places = new Map(preferred.map((id, place) => [id, place]));
  const rank = ({ availability }: Candidate): number => rankOf[availability] ?? 0;
  const place = ({ id }: Candidate): number => places.get(id) ?? preferred.length;
  return candidates.filter(mayHoldLease).sort((a, b) => rank(a) - rank(b) || place(a) - place(b) || a.id - b.id);
}

/**
 * Selects at most `countMax` candidates, in their original order. It prefers those that may hold a lease, then those
 * that are not in `triedIds`, then the most available.
 */
export function limitRecipients(
  candidates: readonly Candidate[],
  countMax: number,
  triedIds: readonly number[] = [],
): readonly Candidate[] {
  if (candidates.length <= countMax) return candidates;
  const eligible = buildLineup(candidates, []).sort(
    (a, b) => Number(triedIds.includes(a.id)) - Number(triedIds.includes(b.id)),
  );
  const ineligible = candidates.filter((candidate) => !mayHoldLease(candidate));
  const selected = new Set([...eligible, ...ineligible].slice(0, countMax));
  return candidates.filter((candidate) => selected.has(candidate));
}

export function listCandidates(roster: readonly Presence[], project: Project, nowMs: number): Candidate[] {
  return roster.map((agent) => ({
    id: agent.id,
    name: agent.name,
    availability: getAvailability(agent, project, nowMs),
  }));
}
