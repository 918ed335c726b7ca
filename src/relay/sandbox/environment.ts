import { delimiter, dirname } from 'node:path';
import type { HarnessProfile } from './harness-profiles.ts';
import type { PushAccess } from './push-access.ts';

export function buildSandboxEnvironment(
  env: NodeJS.ProcessEnv,
  {
    home,
    push,
    profile,
    socatPath,
  }: { home: string; push: PushAccess; profile: HarnessProfile | undefined; socatPath?: string },
): NodeJS.ProcessEnv {
  // These would send a program to directories of the user's, which are hidden.
  const isRelocation = (name: string): boolean =>
    /^(XDG_\w+_HOME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|CLAUDE_CODE_TMPDIR)$/.test(name) ||
    name === profile?.relocation?.[0];
  // The signing key is hidden too.
  const gitSettings = [['commit.gpgSign', 'false'], ['tag.gpgSign', 'false'], ...push.gitSettings];
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !isRelocation(name))),
    ...push.env,
    HOME: home,
    // The library's `GIT_SSH_COMMAND` runs socat.
    PATH: [env.PATH, socatPath && dirname(socatPath)].filter(Boolean).join(delimiter),
    GIT_CONFIG_COUNT: String(gitSettings.length),
    ...Object.fromEntries(
      gitSettings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}
