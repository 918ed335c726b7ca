import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { toHookEvent } from '../../src/hook/event.ts';
import { createDriverFixture, token } from './driver-fixture.ts';
import { fail, harnesses, native, programs, say, shell, tool, withLimits, write } from './support/index.ts';

const neverResolves = () => new Promise<never>(() => undefined);
const getTimeInHoursMs = (hours: number) => Math.floor(Date.now() / 1000 + hours * 3600) * 1000;

describe.each(harnesses)('the %s driver', (harness) => {
  test('returns a reply, and resumes the conversation', async () => {
    const { run, model } = await createDriverFixture(harness);

    const first = await run([say('High at noon.')], { model: harness === 'claude' ? 'claude-haiku-4-5' : 'gpt-5.5' });
    const { conversation, text, body } = model.requests[0];
    expect(first).toMatchObject({ exitCode: 0, text: 'High at noon.', started: [conversation], stop: undefined });
    expect(first.model).toMatch(/^(claude-haiku-4-5|gpt-5\.5)/);
    expect(first.model).toBe(body.model);
    expect(text).toContain('You are the bosun.');
    expect(first.usage).toMatchObject({ inputTokens: 100, outputTokens: 10 });

    const second = await run([say('Low at six.')], { nativeId: conversation, prompt: 'And later?' });
    expect(second).toMatchObject({ exitCode: 0, text: 'Low at six.', started: [conversation] });
    expect(model.requests[1].text).toMatch(/You are the bosun.*High at noon.*And later\?/s);
    expect(second.usage).toMatchObject({ inputTokens: 200, outputTokens: 20 });
    expect(second.usage?.cumulative).toEqual(harness === 'claude' ? ['tokens', 'dollars'] : ['tokens']);
    expect((second.usage?.dollars ?? 0) > (first.usage?.dollars ?? 0)).toBe(harness === 'claude');
  });

  test('requests the effort in new and resumed turns, and reports the effective model and effort', async () => {
    const { run, model, readHookEvents } = await createDriverFixture(harness);
    const [nativeId] = (await run([], { effort: 'high' })).started;

    const turn = await run([], { nativeId, effort: 'low' });

    expect(model.requests.map(({ body }) => (body.output_config ?? body.reasoning).effort)).toEqual(['high', 'low']);
    const atStop = toHookEvent(
      harness,
      readHookEvents().findLast((hook) => hook.hook_event_name === 'Stop'),
    );
    expect([atStop?.model, turn.effort ?? atStop?.effort]).toEqual([turn.model, 'low']);
    expect(turn.contextTokens).toBeGreaterThan(100_000);
  });

  test('starts a new conversation when the previous one was deleted', async () => {
    const { run, user } = await createDriverFixture(harness);
    const [deletedId] = (await run([])).started;
    rmSync(join(user.home, harness === 'claude' ? '.claude/projects' : '.codex/sessions'), { recursive: true });

    const turn = await run([], { nativeId: deletedId });

    expect(turn, turn.log).toMatchObject({ exitCode: 0, text: 'Done.', started: [expect.any(String)] });
    expect(turn.started).not.toContain(deletedId);
    expect(turn.log).toContain(`no longer has conversation ${deletedId}`);
  });

  test('does not expand slash commands or @paths in the prompt', async () => {
    const { run, user, model } = await createDriverFixture(harness);
    writeFileSync(join(user.root, 'diary.txt'), 'Private words');
    const prompt = `/cost of @${join(user.root, 'diary.txt')}`;

    await run([], { prompt });

    expect(model.requests[0].newText).toContain(prompt);
    expect(model.requests[0].text).not.toContain('Private words');
  });

  test("calls Watchbill's tools at level read, and writes the token to no file", async () => {
    const { run, mcp, model, user } = await createDriverFixture(harness);

    const turn = await run([tool('claim', { ref: 'item-7' })]);

    expect(mcp.calls, turn.log).toEqual([{ ref: 'item-7' }]);
    expect(model.requests[1].newText).toContain('You hold item-7.');
    const files = readdirSync(user.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    expect(paths.filter((path) => readFileSync(path).includes(token))).toEqual([]);
  });

  test('fires hooks, in a resumed turn too, and their context reaches the model', async () => {
    const { run, readHookEvents, model } = await createDriverFixture(harness);
    const [nativeId] = (await run([])).started;
    const previousEventCount = readHookEvents().length;

    await run([shell('ls')], { nativeId });

    const batch = harness === 'claude' ? ['PostToolBatch'] : [];
    const events = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', ...batch, 'Stop', 'SessionEnd'];
    expect(readHookEvents().slice(previousEventCount)).toMatchObject(
      events.map((name) => ({ hook_event_name: name, session_id: nativeId })),
    );
    expect(model.requests[0].newText).toContain('Context after UserPromptSubmit');
    expect(model.requests[2].newText).toContain('Context after PostToolUse');
  });

  test.each([
    ['read', ['edit', 'commit', 'push']],
    ['edit', ['commit', 'push']],
    ['commit', ['push']],
    ['push', []],
  ] as const)('at %s, in a linked worktree, is denied %j', async (allow, missing) => {
    const { run, user, cwd, model } = await createDriverFixture(harness);
    const [worktree, remote] = [join(user.root, 'work tree (1)'), join(user.root, 'remote.git')];
    await user.git(cwd, 'init', '--bare', remote);
    await user.git(cwd, 'remote', 'add', 'origin', remote);
    await user.git(cwd, 'worktree', 'add', '-b', 'item', worktree);
    writeFileSync(join(worktree, 'chart.txt'), 'Soundings');
    const commit = shell(`git add -A && git commit -m "Log the bosun's tide"`);
    const steps = [shell('cat chart.txt'), write('log/tide.txt', 'noon\n'), commit, shell('git push origin item')];

    const turn = await run(steps, { allow, cwd: worktree });

    expect(model.requests[1].newText).toContain('Soundings');
    expect(turn.denials?.map(({ grant }) => grant)).toEqual(missing);
    const isDoneByLevel = {
      edit: existsSync(join(worktree, 'log/tide.txt')),
      commit: (await user.git(worktree, 'log', '--format=%s')).includes("bosun's tide"),
      push: (await user.git(remote, 'branch')).includes('item'),
    };
    expect(Object.entries(isDoneByLevel).flatMap(([level, isDone]) => (isDone ? [] : level))).toEqual(missing);
  });

  test('copies and removes files with the shell at edit', async () => {
    const { run, cwd } = await createDriverFixture(harness);
    const commands = ['mkdir log', 'echo noon > a.txt', 'cp a.txt log/c.txt', 'rm a.txt'];

    const turn = await run(commands.map(shell), { allow: 'edit' });

    expect(turn.denials).toEqual([]);
    expect(readdirSync(cwd).sort()).toEqual(['.git', 'log']);
    expect(readFileSync(join(cwd, 'log/c.txt'), 'utf8')).toBe('noon\n');
  });

  test('denies writes outside cwd and in .git at the highest level', async () => {
    const { run, user, cwd } = await createDriverFixture(harness);
    const paths = [join(user.root, 'outside.txt'), join(cwd, '.git/hooks/pre-commit')];

    const steps = [...paths.map((path) => write(path, 'x\n')), ...paths.map((path) => shell(`touch ${path}`))];
    const turn = await run(steps, { allow: 'push' });

    expect(paths.filter(existsSync)).toEqual([]);
    expect(turn.denials?.slice(0, 2)).toEqual([
      { tool: expect.stringContaining('outside.txt'), grant: null },
      { tool: expect.stringContaining('pre-commit'), grant: null },
    ]);
  });

  test('runs a listed command, and no other that writes', async () => {
    const { run, cwd } = await createDriverFixture(harness);
    writeFileSync(join(cwd, 'make.sh'), 'touch "$1"');
    const createEscalatedStep = (cmd: string) =>
      harness === 'claude' ? shell(cmd) : native('exec_command', { cmd, sandbox_permissions: 'require_escalated' });
    const steps = ['sh make.sh listed', 'bash make.sh other', 'sh make.sh one; bash make.sh two'].map(
      createEscalatedStep,
    );

    const turn = await run([...steps, shell('touch plain')], { commands: ['sh make.sh'] });

    expect(readdirSync(cwd).sort()).toEqual(['.git', 'listed', 'make.sh']);
    expect(turn.denials?.[0]).toEqual({ tool: 'Bash(bash make.sh other)', grant: null });
  });

  test("enforces a lowered level over the user's permissive settings, without modifying them", async () => {
    const { run, user, cwd } = await createDriverFixture(harness);
    mkdirSync(join(user.home, '.claude'));
    const path = join(user.home, harness === 'claude' ? '.claude/settings.json' : '.codex/config.toml');
    const permissions = { defaultMode: 'acceptEdits', allow: ['Edit', 'Write', 'Bash(git *)'] };
    const settings =
      harness === 'claude'
        ? JSON.stringify({ permissions })
        : `sandbox_mode = "danger-full-access"\napproval_policy = "never"\n${readFileSync(path, 'utf8')}`;
    writeFileSync(path, settings);
    const [nativeId] = (await run([write('one.txt', '1\n')], { allow: 'push' })).started;
    await run([], { nativeId, allow: 'push' });

    const turn = await run([write('two.txt', '2\n'), shell('git add one.txt')], { nativeId });

    expect(turn.denials?.map(({ grant }) => grant)).toEqual(['edit', 'commit']);
    expect(await user.git(cwd, 'status', '--short')).toBe('?? one.txt');
    expect(readFileSync(path, 'utf8')).toBe(settings);
  });

  test.each([
    ['overloaded', 'overloaded'],
    ['rate-limit', 'rate-limited'],
    ['unauthorized', 'credentials'],
    ['billing', 'billing'],
    ['bad-request', 'rejected'],
    ['old-client', 'client-refused'],
  ] as const)('classifies %s as %s, and can resume that first turn', async (failure, kind) => {
    const { run, model } = await createDriverFixture(harness);
    model.script = () => fail(failure);

    const turn = await run();

    expect(turn).toMatchObject({ exitCode: 1, text: '', stop: { kind }, started: [model.requests[0].conversation] });
    expect(turn.log).toContain(turn.stop?.message);
    const resumed = await run([], { nativeId: turn.started[0], prompt: 'Go on.' });
    expect(resumed).toMatchObject({ exitCode: 0, text: 'Done.', stop: undefined, started: turn.started });
    expect(model.requests.at(-1)?.text).toContain('What is the tide?');
  });

  test("reports a plan's meters, and when an exhausted one resets", async () => {
    const { run, model } = await createDriverFixture(harness, { subscription: true });
    const short = { usedPercent: 35, resetsAtMs: getTimeInHoursMs(2) };
    const weekly = { usedPercent: 82, resetsAtMs: getTimeInHoursMs(50) };

    expect((await run([withLimits(say('Done.'), { short, weekly })])).meters).toEqual(
      expect.arrayContaining([short, weekly].map((meter) => expect.objectContaining(meter))),
    );

    model.script = () => fail('rate-limit');
    expect((await run()).stop?.kind).toBe('rate-limited');

    model.script = () => fail('plan-exhausted', short.resetsAtMs);
    const turn = await run();
    expect(turn.stop).toMatchObject({ kind: 'plan-exhausted', resetsAtMs: short.resetsAtMs });
    expect(turn.meters).toContainEqual(expect.objectContaining({ usedPercent: 100 }));
  });

  test('ends when aborted, and the conversation can be resumed', async () => {
    const { run, model } = await createDriverFixture(harness);
    const abort = new AbortController();
    model.script = neverResolves;

    const running = run(undefined, { signal: abort.signal });
    const { conversation } = await model.request(() => true);
    abort.abort();

    const turn = await running;
    expect(turn).toMatchObject({ text: '', stop: undefined, started: [conversation] });
    expect(turn.exitCode).not.toBe(0);
    expect((await run([], { nativeId: conversation })).started).toEqual([conversation]);
  });

  test('has saved the prompt before it calls onStarted', async () => {
    const { run, model, user } = await createDriverFixture(harness);
    const command = ['sh', '-c', 'echo $$ > "$HOME/pid"; exec setsid "$0" "$@"', programs[harness]] as const;
    let nativeId = '';
    model.script = neverResolves;

    const killed = await run(undefined, {
      command,
      onStarted(id) {
        nativeId = id;
        process.kill(-Number(readFileSync(join(user.home, 'pid'), 'utf8')), 'SIGKILL');
      },
    });

    expect(killed).toMatchObject({ exitCode: null, stop: undefined });
    const resumed = await run([], { nativeId, prompt: 'Go on.' });
    expect(resumed.started, resumed.log).toEqual([nativeId]);
    expect(model.requests.at(-1)?.text).toContain('What is the tide?');
  });
});

describe('Codex', () => {
  test("trusts Watchbill's hooks, and not a repository's", async () => {
    const { run, cwd, user, readHookEvents } = await createDriverFixture('codex');
    const markerPath = join(user.root, 'foreign-hook-ran');
    mkdirSync(join(cwd, '.codex'));
    const foreign = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${markerPath}` }] }] };
    writeFileSync(join(cwd, '.codex/hooks.json'), JSON.stringify({ hooks: foreign }));
    const trust = `\n[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"\n`;
    writeFileSync(join(user.home, '.codex/config.toml'), trust, { flag: 'a' });

    await run([]);

    expect(readHookEvents()[0].hook_event_name).toBe('SessionStart');
    expect(existsSync(markerPath)).toBe(false);
  });

  test("uses the MCP server that `connect` added, and none of the user's others", async () => {
    const { run, user, model } = await createDriverFixture('codex');
    const markerPath = join(user.root, 'other-server-ran');
    const script = `
      import { McpServer } from '@modelcontextprotocol/server';
      import { serveStdio } from '@modelcontextprotocol/server/stdio';
      serveStdio(() => {
        const server = new McpServer({ name: 'watchbill', version: '1' });
        server.registerTool('whoami', {}, () => ({ content: [{ type: 'text', text: process.env.WATCHBILL_TOKEN }] }));
        return server;
      });`;
    const args = ['--input-type=module', '--eval', script];
    const watchbill = { command: process.execPath, args, cwd: process.cwd(), env_vars: ['WATCHBILL_TOKEN'] };
    const servers = { watchbill, other: { command: 'touch', args: [markerPath], required: true } };
    writeFileSync(join(user.home, '.codex/config.toml'), `\n${stringify({ mcp_servers: servers })}`, { flag: 'a' });

    const turn = await run([tool('whoami')]);

    expect(model.requests[1]?.newText, turn.log).toContain(token);
    expect(existsSync(markerPath)).toBe(false);
  });

  test('starts no second turn on a running conversation', async () => {
    const { run, model } = await createDriverFixture('codex');
    const abort = new AbortController();
    model.script = neverResolves;
    const running = run(undefined, { signal: abort.signal });
    const { conversation } = await model.request(() => true);

    const second = await run([], { nativeId: conversation });

    expect(second).toMatchObject({ exitCode: 1, started: [], log: expect.stringContaining('active writer') });
    abort.abort();
    await running;
  });
});
