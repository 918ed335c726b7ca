import { z } from 'zod';
import type { Decision } from '../turn/approval-client.ts';
import type { Turn } from './driver.ts';
import { getCommandGrant, getEditGrant, isInside } from './grants.ts';
import { formatQuestion, ToolGate } from './tool-gate.ts';

export type CodexGrants = Pick<Turn, 'cwd' | 'allow' | 'commands' | 'exactCommands' | 'isSandboxed' | 'authorize'>;

export const commandRequest = z.object({
  kind: z.string().default('command'),
  command: z.string().nullish(),
  cwd: z.string().nullish(),
  reason: z.string().nullish(),
});
export const inputRequest = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      isSecret: z.boolean().default(false),
      options: z.array(z.object({ label: z.string() })).nullish(),
    }),
  ),
});

/** The script in `/bin/bash -lc 'script'`, as Codex quotes it. Any other form is returned whole, and matches no grant. */
export function extractScript(command: string): string {
  const shellTokenPattern = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\])/gs;
  const word = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s.exec(command)?.[1];
  if (word === undefined || word.replace(shellTokenPattern, '') !== '') return command;
  return word.replace(shellTokenPattern, (_, single, double, escaped, bare) => {
    return single ?? double?.replace(/\\([$`"\\])/g, '$1') ?? escaped ?? bare;
  });
}

/** Answers the app server's requests for approval and for input. */
export class CodexPermissions {
  readonly gate: ToolGate;
  /** Adds text to the running turn. A decision has no field for its reason. */
  steer: (text: string) => Promise<unknown> = async () => undefined;
  readonly #turn: CodexGrants;

  constructor(turn: CodexGrants) {
    this.#turn = turn;
    this.gate = new ToolGate(turn);
  }

  /**
   * In its own sandbox, Codex asks only to leave it. In Watchbill's it asks about every command, and one that needs no
   * higher level and gives no `reason` for more access just runs there.
   */
  async answerCommand({ kind, command, cwd, reason }: z.infer<typeof commandRequest>): Promise<object> {
    const script = extractScript(command ?? '');
    const isInsideCwd = kind === 'command' && typeof cwd === 'string' && isInside(cwd, this.#turn.cwd);
    const grant = isInsideCwd ? getCommandGrant(script, this.#turn) : null;
    if (this.#turn.isSandboxed && grant === null && !reason) return { decision: 'accept' };
    const requests = [{ kind: 'command', subject: script, detail: cwd ?? undefined } as const];
    return this.#toAnswer(await this.gate.decide({ tool: 'Bash', grant, requests }));
  }

  async answerFileChange(paths: readonly string[]): Promise<object> {
    const { cwd, isSandboxed } = this.#turn;
    const requests = paths.map((subject) => ({ kind: 'write-path', subject }) as const);
    const call = { tool: 'apply_patch', grant: getEditGrant(paths, cwd), requests };
    // In its own sandbox, Codex asks only about a change that this forbids.
    return this.#toAnswer(await (isSandboxed ? this.gate.decide(call) : this.gate.ask(call)));
  }

  async #toAnswer({ status }: Decision): Promise<object> {
    if (status === 'approved') return { decision: 'accept' };
    const prompt = this.gate.takeDenialPrompt();
    if (prompt !== '') await this.steer(prompt).catch(() => undefined);
    return { decision: 'decline' };
  }

  async answerQuestions({ questions }: z.infer<typeof inputRequest>): Promise<object> {
    const answers: Record<string, { answers: string[] }> = {};
    // An answer is stored, and may pass through a chat service.
    for (const { id, question, options } of questions.filter(({ isSecret }) => !isSecret)) {
      const subject = formatQuestion(
        question,
        options?.map(({ label }) => label),
      );
      const decision = await this.#turn.authorize({ kind: 'question', subject });
      answers[id] = { answers: [decision.status === 'approved' ? (decision.answer ?? '') : decision.reason] };
    }
    return { answers };
  }
}
