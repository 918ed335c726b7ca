/** A question that needs an answer, or a report that it has none. */
export interface Request {
  readonly id: string;
  /** An agent's name, `owner`, or in a room a person's name. */
  readonly sender: string;
  /** Null if a person asked a room. */
  readonly addressee: string | null;
  readonly room: string | null;
  readonly project: string;
  readonly sentAtMs: number;
  isDismissed: boolean;
}

/** What was asked and what was delivered. It is plain data, so that a restore can return it to the backup's time. */
export interface Ledger {
  requests: Request[];
  /** Direct messages from agents that were accepted or delivered. */
  directMessages: { author: string; recipient: string; atMs: number }[];
  /** System mail that agents received. */
  systemMail: { recipient: string; text: string; atMs: number }[];
  /** Final texts of launched turns, which the product may pass on as replies. */
  finalTexts: { author: string; text: string }[];
  /** By message id. */
  messages: Map<string, { author: string; room: string | null; project: string; atMs: number }>;
  /** By id of a one-of-us message: the agent whose reply was accepted, or null before the first. */
  electionAnswers: Map<string, string | null>;
  sessionAgents: Map<string, string>;
  removedAgents: Set<string>;
  movedAgents: Set<string>;
  stoppedAgents: Set<string>;
  /** By id. `request` is the kind and the subject. */
  approvals: Map<
    number,
    {
      agent: string;
      request: string;
      noticeId: number | null;
      decision: string | null;
      useCount: number;
      isRevoked: boolean;
    }
  >;
  /** By wake id: the bounds of what must be booked. */
  turnTokens: Map<string, { min: number; max: number; isFinal: boolean }>;
  /** By day and agent or project: a lower bound. */
  dailyTokens: Map<string, number>;
  chiefAgents: Set<string>;
  wakes: Map<string, { agent: string; project: string; day: number; messageIds: string; isTaken: boolean }>;
  /** By session id. */
  runningTurns: Map<string, { wakeId: string; agent: string; endsAtMs: number }>;
  pausedAtMs: Map<string, number>;
  /** By project and policy key, joined with a space. */
  turnLimits: Map<string, number>;
  /** By item ref: the highest fence that a claim returned, and who got it. */
  claims: Map<string, { fence: number; agent: string }>;
  /** By item ref: `blocked` as last read. */
  blockTexts: Map<string, string | null>;
  /** By id: the notices that were seen to await an answer. */
  questions: Map<number, { text: string; answerCount: number }>;
  /** As last listed, newest first. */
  launches: { id: string; session: string; state: string }[];
  deliveredNoticeIds: Set<number>;
  /** The principals that made a write at each time. */
  writers: Map<number, string[]>;
}

export function createLedger(): Ledger {
  return {
    requests: [],
    directMessages: [],
    systemMail: [],
    finalTexts: [],
    messages: new Map(),
    electionAnswers: new Map(),
    sessionAgents: new Map(),
    removedAgents: new Set(),
    movedAgents: new Set(),
    stoppedAgents: new Set(),
    approvals: new Map(),
    turnTokens: new Map(),
    dailyTokens: new Map(),
    chiefAgents: new Set(),
    wakes: new Map(),
    runningTurns: new Map(),
    pausedAtMs: new Map(),
    turnLimits: new Map(),
    claims: new Map(),
    blockTexts: new Map(),
    questions: new Map(),
    launches: [],
    deliveredNoticeIds: new Set(),
    writers: new Map(),
  };
}
