import type { Wake } from './system.ts';

export const [secondMs, minuteMs, hourMs] = [1_000, 60_000, 3_600_000];
export const projectNames = ['default', 'second'] as const;
export type ProjectName = (typeof projectNames)[number];
export const roomNames: Readonly<Record<ProjectName, string>> = { default: 'lobby', second: 'annex' };
export const machineName = 'box';

export const transports = ['stream', 'webhook', 'launched', 'operator'] as const;
export const behaviors = ['prompt', 'slow', 'silent', 'crashing', 'repeating'] as const;

export interface AgentSpecification {
  readonly name: string;
  readonly transport: (typeof transports)[number];
  readonly behavior: (typeof behaviors)[number];
  readonly takesWork: boolean;
  /** These two apply to a launched agent only. */
  readonly perItem: boolean;
  readonly lands: boolean;
  projects: ProjectName[];
}

export interface Agent extends AgentSpecification {
  readonly token: string;
  /** False while its stream is closed or its webhook returns 503. */
  isOnline: boolean;
  /** Whether the owner has ever stopped it. */
  wasStopped?: boolean;
  /** Wakes that it has received and not yet processed. */
  inbox: Wake[];
}

/** A process that the simulated relay runs. */
export interface Turn {
  readonly agentName: string;
  readonly wake: Wake;
  readonly token: string;
  readonly nativeId: string | null;
  /** What it has streamed so far. */
  tokenCount: number;
}

export interface Claim {
  readonly agentName: string;
  readonly ref: string;
  readonly fence: number;
  readonly session: string | undefined;
}

/** What the simulated clients know. It is plain data, so that a restore can return it to the time of the backup. */
export interface Fleet {
  agents: Agent[];
  items: { readonly ref: string; readonly project: ProjectName }[];
  /** Includes stale claims, which agents go on using. */
  claims: Claim[];
  sessions: { readonly agentName: string; readonly id: string }[];
  seats: { readonly agentName: string; readonly project: ProjectName }[];
  messageIds: string[];
  turns: Turn[];
  machineToken: string;
  relayState: 'up' | 'down' | 'destroyed';
  laneCount: number;
  channelStatus: number;
  /** By pull request number. */
  pullRequestStates: Record<number, 'OPEN' | 'MERGED' | 'CLOSED' | 'unavailable'>;
}

export function createFleet(): Fleet {
  return {
    agents: [],
    items: [],
    claims: [],
    sessions: [],
    seats: [],
    messageIds: [],
    turns: [],
    machineToken: '',
    relayState: 'up',
    laneCount: 2,
    channelStatus: 200,
    pullRequestStates: {},
  };
}

/** Long intervals keep the number of timer steps low; short expiries keep every deadline inside the final phase. */
export const basePolicy = {
  'report.intervalMinutes': 360,
  'landings.readSeconds': 7_200,
  'chief.retrySeconds': 21_600,
  'mail.expiryHours': 6,
  'mail.attempts': 2,
  'mail.chainWakes': 5,
  'sessions.parkHours': 3,
  'work.attempts': 2,
  'notices.backoffSeconds': 3_600,
  'notices.backoffMaxMinutes': 240,
  'notices.deadLetterHours': 6,
} as const;
