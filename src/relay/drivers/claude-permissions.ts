import { z } from 'zod';
import type { Turn } from './driver.ts';
import { getCommandGrant, getEditGrant, isExactCommand } from './grants.ts';
import { formatQuestion, type GatedCall, type ToolGate } from './tool-gate.ts';

type PermissionResult = { behavior: 'allow'; updatedInput?: object } | { behavior: 'deny'; message: string };
type Grants = Pick<Turn, 'cwd' | 'commands' | 'exactCommands'>;

const optionalText = z.string().optional().catch(undefined);
const toolInput = z
  .object({
    command: optionalText,
    file_path: optionalText,
    notebook_path: optionalText,
    path: optionalText,
    url: optionalText,
  })
  .catch({});
const questionInput = z.looseObject({
  questions: z.array(z.looseObject({ question: z.string(), options: z.array(z.looseObject({ label: z.string() })) })),
});

export function describeClaudeCall(tool: string, input: unknown, turn: Grants): GatedCall {
  const { command, file_path, notebook_path, path = file_path ?? notebook_path } = toolInput.parse(input);
  if (tool === 'Bash' && command !== undefined)
    return { tool, grant: getCommandGrant(command, turn), requests: [{ kind: 'command', subject: command }] };
  if (['Edit', 'Write', 'NotebookEdit'].includes(tool) && path !== undefined)
    return { tool, grant: getEditGrant([path], turn.cwd), requests: [{ kind: 'write-path', subject: path }] };
  if (['Read', 'Glob', 'Grep'].includes(tool) && path !== undefined)
    return { tool, grant: null, requests: [{ kind: 'read-path', subject: path }] };
  const url = tool === 'WebFetch' ? URL.parse(toolInput.parse(input).url ?? '') : null;
  // Claude Code fetches every URL over HTTPS.
  if (url) return { tool, grant: null, requests: [{ kind: 'host', subject: `${url.hostname}:${url.port || 443}` }] };
  return { tool, grant: null, requests: [{ kind: 'tool', subject: `${tool} ${JSON.stringify(input)}` }] };
}

async function answerQuestions(
  input: z.infer<typeof questionInput>,
  turn: Pick<Turn, 'authorize'>,
): Promise<PermissionResult> {
  const answers: Record<string, string> = {};
  for (const { question, options } of input.questions) {
    const subject = formatQuestion(
      question,
      options.map(({ label }) => label),
    );
    const decision = await turn.authorize({ kind: 'question', subject });
    if (decision.status === 'denied') return { behavior: 'deny', message: decision.reason };
    answers[question] = decision.answer ?? '';
  }
  return { behavior: 'allow', updatedInput: { ...input, answers } };
}

/** Answers a `can_use_tool` control request. */
export async function answerClaudeRequest(
  tool: string,
  input: unknown,
  turn: Turn,
  gate: ToolGate,
): Promise<PermissionResult> {
  const questions = tool === 'AskUserQuestion' ? questionInput.safeParse(input).data : undefined;
  if (questions) return answerQuestions(questions, turn);
  const call = describeClaudeCall(tool, input, turn);
  // Claude Code's own rules cover the levels, so it has a reason to ask. They cannot express an exact compound command.
  const isExact = call.requests.some(({ kind, subject }) => kind === 'command' && isExactCommand(subject, turn));
  const decision = isExact ? await gate.decide(call) : await gate.ask(call);
  return decision.status === 'approved' ? { behavior: 'allow' } : { behavior: 'deny', message: decision.reason };
}
