import { expect, onTestFinished, test } from 'vitest';
import { textBytesMax } from '../../src/domain/fields.ts';
import { withOperations } from '../../src/protocol/api.ts';
import { saveCommand } from '../../src/relay/commands.ts';
import { Jobs } from '../../src/relay/jobs.ts';
import { cache, pollOptions } from '../cli/local/support.ts';
import { createRepositoryFixture } from './repository-fixture.ts';

/** Runs real job processes, and records what the relay sends to `relay.landed`. */
function createJobs(check: string, sandbox: 'on' | 'off' = 'on') {
  const { path, home, item, landings } = createRepositoryFixture();
  saveCommand(home, 'a', {
    run: 'claude',
    cwd: path,
    repo: path,
    check,
    sandbox,
    allow: 'edit',
    commands: [],
    env: [],
  });
  const reports = [];
  const api = withOperations({}, async (_name, input) => void reports.push(input));
  const options = {
    home,
    cache,
    connection: { url: 'http://127.0.0.1:1', token: 'unused' },
    lanes: 1,
    warn: () => undefined,
  };
  const jobs = new Jobs(api, options, () => undefined);
  onTestFinished(() => jobs.stop());
  return { item, landings, jobs, reports };
}

test('reports a failure when the job process dies without a result', async () => {
  // Without a sandbox, the check's parent is the job process.
  const { item, jobs, reports, landings } = createJobs('kill -KILL $PPID', 'off');
  jobs.reconcile([(await item(1, { one: '' })).job]);
  await expect
    .poll(() => reports, pollOptions)
    .toMatchObject([{ id: 1, result: 'failed', why: expect.stringContaining('was killed by SIGKILL') }]);
  expect(landings()).toEqual([]);
});

test('reports nothing for a job that is terminated because the relay stops', async () => {
  const { item, jobs, reports } = createJobs('sleep 60');
  jobs.reconcile([(await item(1, { one: '' })).job]);
  await jobs.stop();
  expect(reports).toEqual([]);
});

test('fails a check that prints without a newline until its timeout, and truncates the line', async () => {
  const { item, jobs, reports } = createJobs("echo first; yes | tr -d '\\n'");
  jobs.reconcile([{ ...(await item(1, { one: '' })).job, checkMs: 1_500 }]);
  await expect
    .poll(() => reports, pollOptions)
    .toMatchObject([
      { result: 'failed', why: expect.stringContaining('ran longer'), output: `first\n${'y'.repeat(499)}…` },
    ]);
});

test('reads a check’s line that exceeds the maximum string length', async () => {
  const { item, jobs, reports } = createJobs('head -c 600000000 /dev/zero; echo; echo last; exit 3');
  jobs.reconcile([{ ...(await item(1, { one: '' })).job, checkMs: 60_000 }]);
  await expect
    .poll(() => reports, pollOptions)
    .toMatchObject([{ result: 'failed', why: expect.stringContaining('exited with 3'), output: '…\nlast' }]);
});

test('truncates git’s conflict output to a size that the server accepts', async () => {
  const { item, jobs, reports } = createJobs('true');
  const createFiles = (text: string) =>
    Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`${index}-${'n'.repeat(200)}`, text]));
  const [first, second] = [await item(1, createFiles('one\n')), await item(2, createFiles('two\n'))];
  await first.land();
  jobs.reconcile([second.job]);
  await expect.poll(() => reports.length, pollOptions).toBe(1);
  expect(Buffer.byteLength(reports[0].output)).toBeLessThanOrEqual(textBytesMax);
  expect(reports[0]).toMatchObject({ result: 'failed', output: expect.stringMatching(/CONFLICT.*…$/s) });
});
