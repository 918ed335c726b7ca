import type { Surface } from '../protocol/surfaces.ts';
import type { Variables } from '../settings/settings.ts';
import { registryVariablePattern } from './sandbox/hosts.ts';

const basicVariablePattern =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LC_\w+|XDG_\w+|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|DBUS_SESSION_BUS_ADDRESS)$/i;

const vendorPatternBySurface: Partial<Record<Surface, RegExp>> = {
  'claude-cli':
    /^(ANTHROPIC_|CLAUDE_(?!CODE_(SESSION_ID|ENTRYPOINT)$)|DISABLE_(TELEMETRY|AUTOUPDATER|ERROR_REPORTING)$)/,
  'codex-cli': /^(OPENAI_|CODEX_(?!THREAD_ID$))/,
};

/**
 * Filters `source` to the basic variables, those of the vendor of `surface`, and `extraNames`. The others may contain
 * the database password or another vendor's key.
 */
export function buildTurnEnvironment(
  surface: Surface | undefined,
  extraNames: readonly string[],
  source: Variables = process.env,
): Record<string, string> {
  const isAllowed = (name: string): boolean =>
    basicVariablePattern.test(name) ||
    registryVariablePattern.test(name) ||
    extraNames.includes(name) ||
    (surface && vendorPatternBySurface[surface]?.test(name)) === true;
  return Object.fromEntries(
    Object.entries(source).flatMap(([name, value]) => (value !== undefined && isAllowed(name) ? [[name, value]] : [])),
  );
}
