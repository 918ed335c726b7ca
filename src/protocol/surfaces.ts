export const wakeAuthorities = ['agent', 'relay', 'operator'] as const;
export const turnRecords = ['its own word', 'event stream', 'protocol', 'exit code', 'stop hook'] as const;

export interface Manifest {
  /** Who may start a turn: the agent on receiving a wake, the relay, or only the human operator. */
  readonly wakeAuthority: (typeof wakeAuthorities)[number];
  /** Whether a process that is running but idle can be woken. */
  readonly idleWake: boolean;
  /** Whether a message can restart the session after its process has exited. */
  readonly messageWhenStopped: boolean;
  /** The source from which the end of a turn, including any provider error, is read. */
  readonly turnRecord: (typeof turnRecords)[number];
  /** Whether mail can be injected during a turn. */
  readonly hooks: boolean;
}

const launchedDefaults = { wakeAuthority: 'relay', idleWake: false, messageWhenStopped: true } as const;
// Resuming an operator's session would fork the transcript that the operator is reading.
const operatorManifest = {
  wakeAuthority: 'operator',
  idleWake: false,
  messageWhenStopped: false,
  turnRecord: 'stop hook',
  hooks: true,
} as const;

export const manifests = {
  api: { wakeAuthority: 'agent', idleWake: true, messageWhenStopped: false, turnRecord: 'its own word', hooks: false },
  'claude-cli': { ...launchedDefaults, turnRecord: 'event stream', hooks: true },
  'codex-cli': { ...launchedDefaults, turnRecord: 'event stream', hooks: true },
  acp: { ...launchedDefaults, turnRecord: 'protocol', hooks: false },
  exec: { ...launchedDefaults, turnRecord: 'exit code', hooks: false },
  'claude-operator': operatorManifest,
  'codex-operator': operatorManifest,
} as const satisfies Record<string, Manifest>;

export type Surface = keyof typeof manifests;
export const surfaces = Object.keys(manifests) as [Surface, ...Surface[]];
export const launchedSurfaces = ['claude-cli', 'codex-cli', 'acp', 'exec'] as const;

export function isLaunched({ surface }: { readonly surface: Surface }): boolean {
  return manifests[surface].wakeAuthority === 'relay';
}

export function isOperated({ surface }: { readonly surface: Surface }): boolean {
  return manifests[surface].wakeAuthority === 'operator';
}
