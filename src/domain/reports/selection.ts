import { toSingleLine } from '../../common/text.ts';
import type { Session } from '../sessions/state.ts';

type Served = Pick<Session, 'served' | 'requested'>;

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** Returns text such as `claude-sonnet-4 low 200K (asked for opus)`, or '' if the harness reported no model. */
export function formatSelection({ served, requested }: Served): string {
  if (!served?.model) return '';
  const { model, effort, contextTokens } = served;
  const unmet = [
    // Match by substring, because an alias such as "opus" is part of the full model name.
    !model.toLowerCase().includes(requested?.model?.toLowerCase() ?? '') && requested?.model,
    effort !== requested?.effort && requested?.effort && `${requested.effort} effort`,
  ].filter(Boolean);
  const words = [model, effort, contextTokens && compact.format(contextTokens)].filter(Boolean).join(' ');
  return `${toSingleLine(words, 60)}${unmet.length > 0 ? ` (asked for ${toSingleLine(unmet.join(', '), 60)})` : ''}`;
}

export function formatServedBy(session: Served & Pick<Session, 'surface'>): string {
  return [session.surface, formatSelection(session)].filter(Boolean).join('/');
}
