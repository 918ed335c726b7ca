/** The responses and deliveries that clients observed. Nothing here comes from the database. */
export function createLedger() {
  return {
    questions: [] as { id: string; text: string }[],
    mail: [] as { id: string; text: string; to: string }[],
    replies: [] as { id: string; text: string }[],
    items: [] as { ref: string; title: string }[],
    claims: [] as { ref: string; fence: number; agent: string }[],
    outcomes: [] as { ref: string; fence: number; text: string }[],
    notices: [] as { id: number; text: string }[],
    /** In order of first arrival, each with the highest caps that the owner had requested by then. */
    wakes: new Map<string, { agent: string; caps: Caps }>(),
    /** The ids of the notices that the webhook accepted. */
    delivered: new Set<number>(),
    /** The turn caps of the project `limited`. They only increase. */
    caps: { project: 4, agent: 3 },
    /** Client errors that no injected fault explains. */
    unexpectedErrors: [] as string[],
    retries: 0,
    staleFences: 0,
  };
}

export interface Caps {
  readonly project: number;
  readonly agent: number;
}

export type Ledger = ReturnType<typeof createLedger>;
