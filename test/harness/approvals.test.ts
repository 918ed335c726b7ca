import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startChat } from '../support/chats/index.ts';
import { useFleet } from '../support/fleet.ts';
import { slowPollOptions, startSandboxFixture, writeFiles } from '../support/sandbox.ts';
import { type Harness, harnesses, native, type Step, say, shell, write } from './support/index.ts';

const startFleet = useFleet();

async function start(harness: Harness, options: string[], policy = {}) {
  const fixture = await startSandboxFixture(await startFleet({ timers: 'workflows', holdsBots: true, policy }));
  await fixture.addAgent('a', harness, ...options);
  /** The model returns `steps` in order, and then "Done." */
  const setSteps = (...steps: Step[]) => {
    fixture.model.script = () => steps.shift() ?? say('Done.');
  };
  /** Codex runs a command in the sandbox without asking, unless it says that the command needs more. */
  const askToRun = (cmd: string) =>
    harness === 'claude'
      ? shell(cmd)
      : native('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'It needs more.' });
  async function decide(decision: 'once' | 'always' | 'deny', reason?: string) {
    const approval = await fixture.waitForApproval();
    await fixture.fleet.owner.approvals.decide({ id: approval.id, decision, reason });
    return approval;
  }
  return { ...fixture, setSteps, askToRun, decide };
}

describe.each(harnesses)('a sandboxed %s agent', (harness) => {
  test('runs a command that is always allowed without asking again, and asks about one chained to it', async () => {
    const { ask, runTurn, setSteps, askToRun, decide, repository, listReplies, model } = await start(harness, [
      '--allow',
      'edit',
    ]);
    const command = "node -e \"require('fs').appendFileSync('log', 'x')\"";
    const chainedCommand = `${command} && node -e "require('fs').writeFileSync('chained', '')"`;
    setSteps(askToRun(command), askToRun(command), askToRun(chainedCommand));

    const turn = await runTurn('a', async () => {
      await ask('a');
      expect(await decide('always')).toMatchObject({
        agent: 'a',
        kind: 'command',
        subject: command,
        isTurnWaiting: true,
      });
      expect(await decide('deny', 'Not on Fridays.')).toMatchObject({ subject: chainedCommand });
    });

    expect(turn).toMatchObject({ ending: 'exited', exitCode: 0 });
    expect([readFileSync(join(repository, 'log'), 'utf8'), existsSync(join(repository, 'chained'))]).toEqual([
      'xx',
      false,
    ]);
    expect(model.requests.at(-1)?.text).toContain('Not on Fridays.');
    expect(await listReplies('a')).toEqual(['Done.']);
  });

  test('continues the same turn once a command is approved from Telegram', async () => {
    const chat = await startChat.telegram();
    const { fleet, ask, runTurn, setSteps, askToRun, repository, listTurns, listReplies } = await start(harness, [
      '--allow',
      'edit',
    ]);
    const { code } = await fleet.owner.bridges.connect({ ...chat.bot, room: 'a' });
    await expect.poll(chat.getListenerCount, slowPollOptions).toBe(1);
    chat.postMessage(`!pair ${code}`);
    await expect
      .poll(() => chat.sentMessages.map(({ text }) => text).join(), slowPollOptions)
      .toContain('Paired as owner');
    writeFiles(repository, { 'deploy.sh': 'touch deployed' });
    setSteps(askToRun('sh deploy.sh'));
    const findApproval = () => chat.sentMessages.find(({ text }) => text.includes('"sh deploy.sh"'));

    await runTurn('a', async () => {
      await ask('a');
      await expect.poll(findApproval, slowPollOptions).toBeDefined();
      expect(existsSync(join(repository, 'deployed'))).toBe(false);
      chat.pressButton(findApproval().id, 'Once');
    });

    expect(existsSync(join(repository, 'deployed'))).toBe(true);
    expect([(await listTurns('a')).length, await listReplies('a')]).toEqual([1, ['Done.']]);
  });

  test('at read, edits the one file that is approved, in the same turn and conversation', async () => {
    const { ask, runTurn, setSteps, decide, repository, listTurns, model } = await start(harness, []);
    const step = write(join(repository, 'notes/tide.txt'), 'noon\n');
    setSteps(step, step, write(join(repository, 'other.txt'), 'x\n'));

    await runTurn('a', async () => {
      await ask('a');
      expect(await decide('once')).toMatchObject({ kind: 'write-path', subject: join(repository, 'notes/tide.txt') });
      expect(await decide('deny')).toMatchObject({ subject: join(repository, 'other.txt') });
    });

    expect(readFileSync(join(repository, 'notes/tide.txt'), 'utf8'), model.requests[2]?.newText).toBe('noon\n');
    expect(readdirSync(repository).sort()).toEqual(['.git', 'notes']);
    expect(model.requests[1].newText).toContain('make it again');
    expect(new Set(model.requests.map(({ conversation }) => conversation)).size).toBe(1);
    expect(await listTurns('a')).toMatchObject([{ ending: 'exited', exitCode: 0 }]);
  });

  test('at edit, commits once that is approved', async () => {
    const { ask, runTurn, setSteps, decide, repository, user } = await start(harness, ['--allow', 'edit']);
    const step = shell('git commit --allow-empty -m Tide');
    setSteps(step, step);

    await runTurn('a', () => ask('a').then(() => decide('once')));

    expect(await user.git(repository, 'log', '--format=%s')).toBe('Tide\nBegin');
  });

  test('is denied a write to git’s settings or to the user’s credentials without a question', async () => {
    const { fleet, runTurn, setSteps, repository, user, readUserFile } = await start(harness, ['--allow', 'commit']);
    writeFiles(user.home, { '.ssh/authorized_keys': '' });
    setSteps(
      write(join(repository, '.git/hooks/pre-commit'), 'evil\n'),
      write(join(user.home, '.ssh/new_keys'), 'evil\n'),
    );

    await runTurn('a');

    expect([readUserFile('shop/.git/hooks/pre-commit'), readUserFile('.ssh/new_keys')]).toEqual([undefined, undefined]);
    expect(await fleet.sql('select from watchbill.approvals')).toEqual([]);
  });

  test('goes on when an approval times out, and is woken by the late approval', async () => {
    const { runTurn, setSteps, askToRun, decide, repository, model } = await start(harness, ['--allow', 'edit'], {
      'approvals.timeoutMinutes': 0.02,
    });
    const step = askToRun("node -e \"require('fs').writeFileSync('late', '')\"");
    setSteps(step);
    expect(await runTurn('a')).toMatchObject({ ending: 'exited', exitCode: 0 });
    expect(existsSync(join(repository, 'late'))).toBe(false);

    setSteps(step);
    await runTurn('a', () => decide('once'));

    expect(existsSync(join(repository, 'late')), model.requests.at(-1)?.newText).toBe(true);
  });

  test('puts its harness’s question to the owner', async () => {
    const { fleet, ask, setSteps, waitForApproval, model } = await start(harness, []);
    const options = ['Up', 'Down'];
    setSteps(
      harness === 'claude'
        ? native('AskUserQuestion', {
            questions: [
              {
                question: 'Round how?',
                header: 'Round',
                multiSelect: false,
                options: options.map((label) => ({ label, description: label })),
              },
            ],
          })
        : native('request_user_input_async', { questions: [{ title: 'Round how?', options }] }),
    );
    await ask('a');

    const approval = await waitForApproval();
    await fleet.owner.notices.answer({ id: approval.notice, text: 'To the nearest cent.' });

    expect(approval).toMatchObject({ kind: 'question', subject: 'Round how? (Up / Down)' });
    await expect.poll(() => model.requests.at(-1)?.text, slowPollOptions).toContain('To the nearest cent.');
  });
});
