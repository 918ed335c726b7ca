import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Api, Mail } from '../protocol/api.ts';
import { isLaunched } from '../protocol/surfaces.ts';
import { defineCommand, fetchAllPages, parseNumber, printLines, readTextArgument } from './command.ts';
import { formatMessage } from './format.ts';

interface SayOptions {
  as?: string;
  replyTo?: string;
  preview?: boolean;
  wait?: number;
  key?: string;
}

type Routing = Omit<Awaited<ReturnType<Api['messages']['preview']>>, 'lineup'>;

type Waiting = NonNullable<Awaited<ReturnType<Api['messages']['send']>>['waiting']>;

export const waitingDescriptions: Readonly<Record<Waiting, string>> = {
  paused: 'the project is paused; `watchbill resume` sends it',
  'out-of-budget': 'today’s budget is spent; see `watchbill policy`',
  'chain-cap': 'agents have woken each other too often; it is shown at the next wake',
  unreachable: 'it is not connected',
  operator: 'it is shown when its operator next works in it',
  stopped: 'you or its provider stopped it; see `watchbill waits` and `watchbill agent resume`',
  disabled: 'its surface is disabled; see `watchbill machine list`',
  'plan-exhausted': 'its plan is spent; see `watchbill machine list`',
  'no-lane': 'its machine has no free lane',
  'in-turn': 'it is in a turn',
  'no-seat': 'nobody holds a seat; the next to take one gets it',
  gathering: 'it has just been woken',
};

function formatRoutingLines(prefix: string, { woken, waiting, reason }: Routing): string[] {
  const waitingLines = waiting.map(
    ({ agent, reason }) => `  The wake for ${agent} waits: ${waitingDescriptions[reason]}.`,
  );
  return [`${prefix} ${woken.join(', ') || 'nobody'}: ${reason}.`, ...waitingLines];
}

/** Polls until message `id` expects no more replies or `seconds` elapse, and returns its replies. */
async function waitForReplies(
  api: Api,
  room: string,
  id: string,
  seconds: number,
): Promise<{ replies: Mail[]; isOpen: boolean; lostLines: string[] }> {
  const deadlineMs = Date.now() + seconds * 1_000;
  for (let pollIntervalMs = 20; ; pollIntervalMs = Math.min(pollIntervalMs * 1.5, 500)) {
    await sleep(pollIntervalMs);
    const { election, receipts } = await api.messages.why({ messageId: id });
    const { messages } = await api.messages.list({ room });
    const replies = messages.filter(({ replyTo }) => replyTo === id);
    const isOpen = Boolean(election?.deadline);
    const othersMayAnswer =
      election?.state === 'served' && election.mode !== 'one-of-us' && replies.length < receipts.length;
    const lostLines = election?.events.flatMap(({ kind, text }) => (kind === 'lost' ? `  ${text}.` : [])) ?? [];
    if (!(isOpen || othersMayAnswer) || Date.now() >= deadlineMs) return { replies, isOpen, lostLines };
  }
}

/** A harness takes longer to answer than a program that is already running. */
const harnessWaitSeconds = 120;

async function includesLaunched(api: Api, names: readonly string[]): Promise<boolean> {
  const agents = await fetchAllPages(api.agents.list, (page) => page.agents);
  return agents.some((agent) => isLaunched(agent) && names.includes(agent.name));
}

export function register(program: Command): void {
  defineCommand<[string, string[]], SayOptions>(program, 'say <room> <text...>', {
    summary: 'Post in a room and show the answer; "-" reads the text from standard input',
    example: 'say lobby "Why is the checkout query slow?"',
    options: [
      ['--as <person>', 'the author; "owner" by default'],
      ['--reply-to <message>', 'the id of the message that this answers'],
      ['--preview', 'only show who would be woken'],
      [
        '--wait <seconds>',
        'how long to wait for the answer; 5 by default, 120 if the relay runs the agent, and 0 with --json',
        parseNumber,
      ],
      ['--key <key>', 'an idempotency key, so that a repeated command posts once'],
    ],
    async run(api, [room, words], options) {
      const input = { room, text: await readTextArgument(words), author: options.as, replyTo: options.replyTo };
      if (options.preview) {
        const json = await api.messages.preview(input);
        return { json, text: formatRoutingLines('It would wake', json) };
      }
      const posted = await api.messages.post({ ...input, key: options.key });
      if (posted.id === null) return { json: posted, text: `Not posted: ${posted.routing.reason}.` };
      if (!options.json) printLines(formatRoutingLines(`${posted.id} goes to`, posted.routing));

      const seconds = options.wait ?? (options.json ? 0 : 5);
      if (seconds <= 0) return { json: posted, text: '' };
      let { replies, isOpen, lostLines } = await waitForReplies(api, room, posted.id, seconds);
      if (isOpen && options.wait === undefined && (await includesLaunched(api, posted.routing.woken))) {
        printLines('Waiting for the answer. Ctrl-C ends only the wait.');
        ({ replies, isOpen, lostLines } = await waitForReplies(api, room, posted.id, harnessWaitSeconds - seconds));
      }
      const pending = isOpen ? [`No answer yet. Follow it with: watchbill why ${posted.id}`] : [];
      return { json: { ...posted, replies }, text: [...lostLines, ...replies.map(formatMessage), ...pending] };
    },
  });

  defineCommand<[string, string[]], { replyTo?: string }>(program, 'send <to> <text...>', {
    summary: 'Send direct mail to an agent, a session or "steering"',
    example: 'send dba "Please stop the migration."',
    options: [['--reply-to <message>', 'the id of the message that this answers']],
    async run(api, [to, words], { replyTo }) {
      const json = await api.messages.send({ to, text: await readTextArgument(words), replyTo });
      return {
        json,
        text: `${json.id} ${json.waiting ? `waits for ${to}: ${waitingDescriptions[json.waiting]}` : `woke ${to}`}.`,
      };
    },
  });
}
