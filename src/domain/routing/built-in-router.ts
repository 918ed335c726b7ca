import { extractProse } from '../messages/prose.ts';
import { rankByConversation, type Speaker } from './conversation.ts';
import { foldCase, NameIndex } from './name-matching.ts';
import { type RoleFit, rankByRole } from './role-fit.ts';
import { findRollCall } from './roll-call.ts';
import type { Proposal, RouteRequest, Verdict } from './router.ts';
import { extractTerms } from './terms.ts';

const proposalsMax = 3;
// Only this prefix is analyzed: a message states its subject early, and the rest of a long one is usually a pasted log.
const subjectLength = 2000;
const backReference = /^\W{0,8}(?:and|but|so|then|also|what about|how about)\b|\b(?:it|that|those|them)\b|[那它]|それ/;

/** Routes a message using its text, the room's recent history and the agents' roles. */
export function routeWithoutModel(request: RouteRequest): Verdict {
  const text = foldCase(request.text);
  const prose = extractProse(text);
  const rollCall = findRollCall(prose);
  if (rollCall !== undefined) return { mode: 'each', reason: `the message asks the whole room ("${rollCall}")` };

  const subject = text.slice(0, subjectLength);
  const terms = extractTerms(subject);
  const speakers = rankByConversation(request, [...terms.keys()]);
  const fits = rankByRole(request.agents, terms);
  const candidates: Proposal[] = [
    ...findNamedAgents(request, prose),
    ...weighRolesAgainstPartner(request, subject, fits, speakers),
    ...speakers.map((speaker) => proposeSpeaker(speaker, request.author)),
  ];
  return { mode: 'one-of-us', proposals: takeFirstDistinct(candidates) };
}

/**
 * Ranks agents by role. If any role matches, inserts the author's conversation partner first, or second if the subject
 * changed.
 */
function weighRolesAgainstPartner(
  request: RouteRequest,
  subject: string,
  fits: readonly RoleFit[],
  speakers: readonly Speaker[],
): Proposal[] {
  const byRole = fits.slice(0, proposalsMax).map(proposeFit);
  const partner = speakers.find(({ isPartner }) => isPartner);
  if (partner === undefined || fits.length === 0) return byRole;
  const partnerIndex = changesSubject(request, subject, partner, fits) ? 1 : 0;
  return byRole.toSpliced(partnerIndex, 0, proposeSpeaker(partner, request.author));
}

/** Whether the message clearly matches another agent's role better than that of `partner`. */
function changesSubject(request: RouteRequest, subject: string, partner: Speaker, fits: readonly RoleFit[]): boolean {
  const [best] = fits;
  const partnerScore = fits.find(({ agent }) => agent === partner.agent)?.score ?? 0;
  if (best === undefined || best.score <= 2 * partnerScore) return false;

  const partnerText = foldCase(request.history.findLast(({ author }) => author === partner.agent)?.text ?? '');
  const newWords = best.words.filter((word) => !partnerText.includes(word));
  // Require two new words if the message refers back to the previous one, as in "did you test it?".
  return newWords.length >= (backReference.test(subject) ? 2 : 1);
}

function findNamedAgents({ agents }: RouteRequest, prose: string): Proposal[] {
  const spellings = new Map(agents.map(({ name }) => [foldCase(name), name]));
  const names = new NameIndex([...spellings.keys()]).namesIn(prose);
  return [...names].map((name) => ({ agent: spellings.get(name) ?? name, reason: 'its name is in the message' }));
}

function proposeSpeaker({ agent, isPartner }: Speaker, author: string): Proposal {
  return {
    agent,
    reason: isPartner ? `${author} was talking with it` : 'it took part in the latest lines of the room',
  };
}

function proposeFit({ agent, words }: RoleFit): Proposal {
  return { agent, reason: `its role fits the message (${words.slice(0, 3).join(', ')})` };
}

function takeFirstDistinct(candidates: readonly Proposal[]): Proposal[] {
  const proposals: Proposal[] = [];
  for (const candidate of candidates) {
    if (proposals.length === proposalsMax) break;
    if (proposals.every(({ agent }) => agent !== candidate.agent)) proposals.push(candidate);
  }
  return proposals;
}
