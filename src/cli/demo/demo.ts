import { once } from 'node:events';
import { type ErrorCode, getErrorMessage, WatchbillError } from '../../common/errors.ts';
import type { UpSummary } from '../local/summary.ts';
import { DemoContext } from './context.ts';
import { type Check, Narrator, type NarratorOptions } from './narrator.ts';
import { runScenarios } from './scenarios.ts';
import { ScratchServer } from './scratch-server.ts';
import { listSuggestedCommands, seedProject, takeoverCommands } from './seed.ts';
import { startWebhook } from './webhook.ts';

export interface DemoResult {
  /** False with no `error` if it was interrupted. */
  readonly ok: boolean;
  readonly seconds: number;
  readonly checks: readonly Check[];
  readonly error?: { readonly code: ErrorCode; readonly message: string };
  readonly kept?: UpSummary & { readonly commands: readonly string[] };
}

export interface DemoOptions extends NarratorOptions {
  readonly keep: boolean;
  warn(text: string): void;
  /** Called after cleanup or, with `keep`, when the fleet is ready for use. */
  onResult(result: DemoResult): void;
}

/** Runs the scenarios on a temporary server, which is removed on success, failure or interruption. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const { signal, write } = options;
  const narrator = new Narrator(options);
  const onResult = (result: Omit<DemoResult, 'seconds' | 'checks'>): void =>
    options.onResult({ ...result, seconds: narrator.seconds, checks: narrator.checks });
  try {
    await narrator.printLines(
      'Watchbill: everything that waits has a deadline and a next actor.',
      '',
      'The agents here are scripts, so no key is needed. The rest is the real thing,',
      'with short timers. Each ✓ is checked as it happens.',
      '',
      'Starting Watchbill, PostgreSQL and Temporal in a scratch directory…',
    );
    using webhook = await startWebhook();
    await using server = new ScratchServer(signal, options.warn);
    await server.start();
    await using context = new DemoContext(narrator, server, webhook);
    await context.registerAgents();
    await runScenarios(context);
    if (options.keep) {
      await seedProject(context);
      const commands = listSuggestedCommands(server.summary);
      for (const line of formatKeepInstructions(server.summary, commands)) write(line);
      onResult({ ok: true, kept: { ...server.summary, commands } });
      if (!signal.aborted) await Promise.race([once(signal, 'abort'), server.ended]);
      return write('\nStopping, and removing the scratch directory.');
    }
  } catch (error) {
    if (signal.aborted) {
      write('\nStopped. The scratch directory is removed.');
      return onResult({ ok: false });
    }
    const code = error instanceof WatchbillError ? error.code : 'internal';
    return onResult({ ok: false, error: { code, message: getErrorMessage(error) } });
  }
  write(
    `\nAll ${narrator.checks.length} checks passed in ${Math.round(narrator.seconds)} s, and nothing is left behind.\n`,
  );
  write('  Talk to these agents and see the dashboard:  npx watchbill demo --keep');
  write('  Start a fleet of your own:                   npx watchbill up');
  onResult({ ok: true });
}

function formatKeepInstructions(summary: UpSummary, commands: readonly string[]): string[] {
  const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    '',
    'The fleet is yours. Talk to it from another terminal:',
    ...indented(commands),
    '',
    'An agent ignores a line that says it is asleep. Watch another take over:',
    ...indented(takeoverCommands),
    '',
    `Dashboard:    ${summary.signInUrl}`,
    '              It works once. `npx watchbill open` makes another.',
    `Temporal UI:  ${summary.temporalUiUrl}`,
    '',
    'Ctrl-C stops it all and removes the scratch directory.',
  ];
}
