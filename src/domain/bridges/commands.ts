import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { formatCount, quoteText } from '../../common/text.ts';
import { type Call, runWithin } from '../../runtime/operation.ts';
import { items } from '../items/operations.ts';
import { notices } from '../notices/operations.ts';
import { projects } from '../projects/operations.ts';
import { answer as answerOperation } from '../questions/operations.ts';
import { report } from '../reports/operations.ts';
import { status } from '../reports/status-operations.ts';

const statusLineLengthMax = 300;

async function formatStatus(call: Call): Promise<string> {
  const [projectStatus, { findings }, { notices: questions }] = await Promise.all([
    runWithin(call, status.get, {}),
    runWithin(call, report.get, {}),
    runWithin(call, notices.list, { questions: true }),
  ]);
  const formatCounts = (record: Partial<Record<string, number>>): string =>
    Object.entries(record)
      .map(([name, count]) => `${count} ${name.replace('-', ' ')}`)
      .join(', ') || 'none';
  const actionItems = [
    ...questions.map(({ id, text, approval }) => {
      const line = `${text} (answer ${id} …)`;
      // A truncated subject must not be the basis of a decision.
      return approval !== null && line.length > statusLineLengthMax
        ? `Approval ${approval} is too long for this list. See its own message, or: watchbill approve`
        : line;
    }),
    ...findings.filter(({ actionable, notice }) => actionable && notice === null).map(({ text }) => text),
  ];
  return [
    `${projectStatus.project}${projectStatus.paused ? ' is paused' : ''}: ${actionItems.length > 0 ? `${formatCount(actionItems.length, 'thing')} for you` : 'nothing needs you'}. ${projectStatus.faults.join(' ')}`.trim(),
    ...actionItems.slice(0, 5).map((line) => `• ${line.slice(0, statusLineLengthMax).toWellFormed()}`),
    `Agents: ${formatCounts(projectStatus.agents)}`,
    `Items: ${formatCounts(projectStatus.items)}`,
    `Turns: ${projectStatus.turnsToday} of ${projectStatus.turnsPerDay} today`,
  ].join('\n');
}

export async function answerFromChat(
  call: Call,
  target: { id: number } | { item: string },
  text: string,
): Promise<string> {
  const { id, woken, unblocked } = await runWithin(call, answerOperation, { ...target, text });
  return [`Answered notice ${id}.`, unblocked && `${unblocked} is unblocked.`, woken && `${woken} gets your answer.`]
    .filter(Boolean)
    .join(' ');
}

interface Command {
  readonly usage: string;
  readonly isOwnerOnly?: boolean;
  run(call: Call, argumentText: string): Promise<string>;
}

const commands: Readonly<Record<string, Command>> = {
  status: { usage: 'status', run: formatStatus },
  add: {
    usage: 'add TITLE',
    async run(call, argumentText) {
      const [title = '', ...body] = argumentText.split('\n');
      const { ref, resembles } = await runWithin(call, items.create, { title, body: body.join('\n').trim() });
      return `Added ${ref}.${resembles ? ` It resembles ${resembles.ref} ${quoteText(resembles.title, 100)}.` : ''}`;
    },
  },
  answer: {
    usage: 'answer NOTICE TEXT',
    run(call, argumentText) {
      const [, target = '', text = ''] = /^#?(\S*)\s*(.*)$/s.exec(argumentText) ?? [];
      return answerFromChat(call, /^\d+$/.test(target) ? { id: Number(target) } : { item: target }, text);
    },
  },
  accept: {
    usage: 'accept ITEM',
    isOwnerOnly: true,
    run: async (call, ref) => `${(await runWithin(call, items.accept, { ref })).ref} is done.`,
  },
  pause: {
    usage: 'pause',
    isOwnerOnly: true,
    run: async (call) =>
      `Paused ${(await runWithin(call, projects.pause, {})).name}. No agent is woken until you resume it.`,
  },
  resume: {
    usage: 'resume',
    isOwnerOnly: true,
    run: async (call) => `Resumed ${(await runWithin(call, projects.resume, {})).name}.`,
  },
  help: { usage: 'help', run: async () => formatHelp() },
};

export function formatHelp(): string {
  return `Write to ask the room, or reply to a notice to answer it. Commands begin with / or !: ${Object.values(
    commands,
  )
    .map(({ usage }) => usage)
    .join(', ')}.`;
}

/** Accepts `!` as well as `/`, because Slack intercepts a leading slash. Returns undefined for a non-command. */
export function parseChatCommand(text: string): ((call: Call, person: string) => Promise<string>) | undefined {
  const [, name = '', argumentText = ''] = /^\s*[/!]([a-z]+)(?:\s+(.*))?$/is.exec(text) ?? [];
  const command = Object.hasOwn(commands, name.toLowerCase()) ? commands[name.toLowerCase()] : undefined;
  return (
    command &&
    (async (call, person) => {
      if (command.isOwnerOnly && person !== 'owner')
        throw new WatchbillError('forbidden', 'Only the owner may do that.');
      return command.run(call, argumentText.trim()).catch((error: unknown): never => {
        throw error instanceof WatchbillError && error.code === 'invalid_input'
          ? new WatchbillError(error.code, `${getErrorMessage(error)} Write: ${command.usage}`)
          : error;
      });
    })
  );
}
