import { existsSync, readFileSync } from 'node:fs';
import { WatchbillError } from '../../common/errors.ts';

const sysctlFixes = [
  { key: 'kernel.apparmor_restrict_unprivileged_userns', blockingValue: '1', requiredValue: '0' },
  { key: 'kernel.unprivileged_userns_clone', blockingValue: '0', requiredValue: '1' },
  { key: 'user.max_user_namespaces', blockingValue: '0', requiredValue: '15000' },
];

/** `root` is where /proc and a container's marker files are looked for. */
function findRemedy(output: string, root: string): string {
  for (const { key, blockingValue, requiredValue } of sysctlFixes) {
    const path = `${root}/proc/sys/${key.replace('.', '/')}`;
    if (existsSync(path) && readFileSync(path, 'utf8').trim() === blockingValue)
      return `This machine restricts user namespaces (${key} is ${blockingValue}). Run: echo ${key}=${requiredValue} | sudo tee /etc/sysctl.d/60-watchbill.conf && sudo sysctl --system`;
  }
  if (['.dockerenv', 'run/.containerenv'].some((name) => existsSync(`${root}/${name}`)))
    return 'This container restricts user namespaces. Start it with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
  return /namespace|uid map/i.test(output)
    ? 'This process may not create a user namespace. Start Watchbill outside any other sandbox, and without RestrictNamespaces= in its systemd unit.'
    : '';
}

/** `output` is what the sandbox's programs wrote before they failed. */
export function createSandboxStartError(output: string, root = ''): WatchbillError {
  const cause = output.trim().replace(/\.?$/, '.');
  const lastResort = 'To run one agent unconfined instead, give it --sandbox off.';
  return new WatchbillError(
    'start_failed',
    [`The sandbox cannot start: ${cause}`, findRemedy(output, root), lastResort].filter(Boolean).join('\n'),
  );
}
