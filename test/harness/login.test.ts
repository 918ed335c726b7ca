import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../cli/local/support.ts';
import { useFleet } from '../support/fleet.ts';
import { startSandboxFixture, writeFiles } from '../support/sandbox.ts';
import { startReceiver } from '../support/web.ts';
import { harnesses, say } from './support/index.ts';

const startFleet = useFleet();

/** A TLS server for Anthropic's sign-in host. The scripted model, as the user's proxy, tunnels to it. */
async function startAnthropicSignIn() {
  const directory = scratchDirectory();
  const names = 'subjectAltName=DNS:platform.claude.com';
  await execa({
    cwd: directory,
  })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=test -addext ${names}`;
  const [key, cert] = ['key', 'certificate'].map((name) => readFileSync(join(directory, name)));
  const refreshTokens: string[] = [];
  const server = createServer({ key, cert }, async (request, response) => {
    if (!request.url?.endsWith('/oauth/token')) return void response.writeHead(404).end();
    refreshTokens.push(JSON.parse(await text(request)).refresh_token);
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        access_token: 'new-access',
        refresh_token: 'new-refresh',
        expires_in: 28_800,
        scope: 'user:inference',
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { refreshTokens, port: server.address().port, certificatePath: join(directory, 'certificate') };
}

test('sandboxed Claude Code refreshes an expired login, and the user’s own copy gets the new token', async () => {
  const signIn = await startAnthropicSignIn();
  const env = { ANTHROPIC_API_KEY: undefined, NODE_EXTRA_CA_CERTS: signIn.certificatePath };
  const { addAgent, runTurn, model, user, readUserFile } = await startSandboxFixture(
    await startFleet({ timers: 'workflows' }),
    { env },
  );
  model.tunnels.set('platform.claude.com:443', signIn.port);
  const login = {
    accessToken: 'old-access',
    refreshToken: 'old-refresh',
    expiresAt: Date.now() - 1_000,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  writeFiles(user.home, { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: login }) });
  await addAgent('a', 'claude');

  expect(await runTurn('a')).toMatchObject({ exitCode: 0 });
  await runTurn('a');

  expect(signIn.refreshTokens).toEqual(['old-refresh']);
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill('Bearer new-access'));
  expect(JSON.parse(readUserFile('.claude/.credentials.json')).claudeAiOauth.refreshToken).toBe('new-refresh');
});

function createJwt(expiresInSeconds: number) {
  const claims = {
    exp: Math.floor(Date.now() / 1_000) + expiresInSeconds,
    'https://api.openai.com/auth': { chatgpt_account_id: 'account', chatgpt_plan_type: 'plus' },
  };
  return [{ alg: 'none' }, claims, 'signature']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
}

test('sandboxed Codex refreshes an expired login, and the user’s own copy gets the new token', async () => {
  const accessToken = createJwt(86_400);
  const signIn = await startReceiver(() => ({
    body: { id_token: accessToken, access_token: accessToken, refresh_token: 'new-refresh' },
  }));
  const env = { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${signIn.url}/oauth/token` };
  const { addAgent, runTurn, model, user, readUserFile } = await startSandboxFixture(
    await startFleet({ timers: 'workflows' }),
    { env },
  );
  const tokens = {
    id_token: createJwt(-60),
    access_token: createJwt(-60),
    refresh_token: 'old-refresh',
    account_id: 'account',
  };
  writeFiles(user.home, {
    '.codex/auth.json': JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: '2026-01-01T00:00:00Z' }),
    '.codex/config.toml': readUserFile('.codex/config.toml').replace(/env_key.*/, 'requires_openai_auth = true'),
  });
  await addAgent('a', 'codex');

  expect(await runTurn('a')).toMatchObject({ exitCode: 0 });

  expect(signIn.received.map(({ body }) => body.includes('old-refresh'))).toEqual([true]);
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${accessToken}`);
  expect(JSON.parse(readUserFile('.codex/auth.json')).tokens.refresh_token).toBe('new-refresh');
});

test.each(harnesses)('a %s conversation goes on when its sandbox is turned on', async (harness) => {
  const { addAgent, runTurn, model, machine } = await startSandboxFixture(await startFleet({ timers: 'workflows' }));
  await addAgent('a', harness, '--sandbox', 'off');
  model.script = () => say('High at noon.');
  await runTurn('a');

  await machine.run('relay', 'set', 'a', '--sandbox', 'on');
  await runTurn('a');

  expect(model.requests[1]).toMatchObject({
    conversation: model.requests[0].conversation,
    text: expect.stringContaining('High at noon.'),
  });
});

test.each(harnesses)(
  'with its default telemetry and update checks, sandboxed %s asks the owner nothing',
  async (harness) => {
    const names = [
      'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
      'DISABLE_TELEMETRY',
      'DISABLE_AUTOUPDATER',
      'DISABLE_ERROR_REPORTING',
    ];
    const env = Object.fromEntries(names.map((name) => [name, undefined]));
    const fleet = await startFleet({ timers: 'workflows', policy: { 'approvals.timeoutMinutes': 0.01 } });
    const { addAgent, runScript, user, readUserFile } = await startSandboxFixture(fleet, { env });
    writeFileSync(
      join(user.home, '.codex/config.toml'),
      readUserFile('.codex/config.toml')
        .split('[analytics]')[0]
        .replace(/check_for.*/, ''),
    );
    await addAgent('a', harness);

    expect(await runScript('a', 'sleep 3; echo done')).toBe('done\n');

    expect(await fleet.sql('select subject from watchbill.approvals')).toEqual([]);
  },
);
