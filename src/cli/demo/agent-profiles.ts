export interface AgentProfile {
  readonly role: string;
  readonly rooms: readonly string[];
  /** The reply to any question that is not in `answers`. */
  readonly defaultAnswer: string;
}

const lobby = ['lobby'];
const onCall = ['lobby', 'incidents'];

export const agentProfiles = {
  backend: {
    role: 'API endpoints, queues and payments',
    rooms: lobby,
    defaultAnswer: 'I would trace one request first.',
  },
  dba: {
    role: 'SQL queries, indexes and migrations',
    rooms: lobby,
    defaultAnswer: 'I would read the query plan first.',
  },
  designer: { role: 'Layouts, icons and wording', rooms: lobby, defaultAnswer: 'I would sketch two versions first.' },
  docs: { role: 'Guides, the README and changelogs', rooms: lobby, defaultAnswer: 'I would write the example first.' },
  frontend: { role: 'Pages, CSS and React', rooms: lobby, defaultAnswer: 'I would open it in a browser first.' },
  ops: { role: 'Deploys, servers and monitoring', rooms: onCall, defaultAnswer: 'I would look at the graphs first.' },
  qa: {
    role: 'Tests, flaky builds and bug reports',
    rooms: lobby,
    defaultAnswer: 'I would write a failing test first.',
  },
  release: { role: 'Versions, tags and rollbacks', rooms: onCall, defaultAnswer: 'I would compare the last two tags.' },
  security: {
    role: 'Logins, secrets and audits',
    rooms: lobby,
    defaultAnswer: 'I would check who can reach it first.',
  },
} as const satisfies Record<string, AgentProfile>;

export type AgentName = keyof typeof agentProfiles;

export const questions = {
  slowQuery: 'Why is the checkout query slow?',
  failedDeploy: 'The deploy is failing. What do we do?',
} as const;

export const answers: ReadonlyMap<string, string> = new Map([
  [questions.slowQuery, 'It scans all of orders. It needs an index on user_id.'],
  [questions.failedDeploy, 'Roll back to 2.4.1. I have the tag ready.'],
]);

/** Titles of items that trigger special agent behaviour. Any title that ends in "?" reports the item as blocked. */
export const titles = {
  stalls: 'Retry failed payments',
  asks: 'Drop the old orders table?',
  runsLong: 'Soak-test the new checkout',
  awaitsEndedSession: 'Rebuild the cart page',
} as const;

export function markAsScripted(text: string): string {
  return `(scripted) ${text}`;
}
