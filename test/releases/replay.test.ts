import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import proto from '@temporalio/proto';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { version } from '../../src/common/version.ts';
import * as workflows from '../../src/workflows/index.ts';
import { currentDirectory, isPrerelease, listReleaseDirectories } from './directories.ts';

const { History } = proto.temporal.api.history.v1;
Runtime.install({ logger: new DefaultLogger('WARN') });
const options = { workflowBundle: { codePath: resolve('dist/workflow-bundle.js') } };

function readHistories(release: string) {
  const directory = join(release, 'histories');
  return readdirSync(directory).map((file) => ({
    workflowId: file,
    history: History.fromObject(JSON.parse(readFileSync(join(directory, file), 'utf8'))),
  }));
}

async function replayHistories(histories: ReturnType<typeof readHistories>) {
  const failures: string[] = [];
  let replayCount = 0;
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    replayCount++;
    if (error) failures.push(`${workflowId}: ${error}`);
  }
  expect(replayCount).toBe(histories.length);
  return failures;
}

const getStartAttributes = ({ history }) => history.events[0].workflowExecutionStartedEventAttributes;

test.skipIf(isPrerelease(version))('this version has a recorded history for every workflow type', () => {
  const recorded = readHistories(currentDirectory).map((entry) => getStartAttributes(entry).workflowType.name);
  expect([...new Set(recorded)].sort()).toEqual(Object.keys(workflows).sort());
});

test.each(listReleaseDirectories())('the built workflows replay the histories in %s', async (release) => {
  expect(await replayHistories(readHistories(release))).toEqual([]);
});

test('replay fails for a history of a different workflow type', async () => {
  const landings = readHistories(listReleaseDirectories()[0]).filter(
    (entry) => getStartAttributes(entry).workflowType.name === 'landing',
  );
  getStartAttributes(landings[0]).workflowType.name = 'notifier';
  expect(await replayHistories(landings)).toEqual([expect.stringContaining('DeterminismViolationError')]);
});
