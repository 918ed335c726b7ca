import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext } from 'playwright-core';
import { launchChromium, pages } from '../../test/browser/chromium.ts';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, runConcurrently } from '../harness/load.ts';
import { type Product, startProduct } from '../harness/product.ts';
import { checkAtMost, type Result } from '../harness/result.ts';
import { type Agent, createTeam, postReply } from '../harness/team.ts';

const loadCount = 5;

declare const document: { querySelector(selector: string): object | null };

/** Runs in the page on every animation frame. */
function getRenderTimeMs(): number | null {
  return document.querySelector('main[aria-busy=false] :is(td, li)') && performance.now();
}

/** 1,000 connected agents, 1,000 topics, and 10,000 items of which 500 are held, 100 in review and 400 done. */
async function populateFleet(product: Product): Promise<void> {
  const { owner } = product;
  const agents: Agent[] = [];
  for (let index = 0; index < 100; index++) {
    const team = await createTeam(product, { room: `room-${index}`, size: 10 }, async (agent, wake) => {
      await agent.api.wakes.ack({ id: wake.id });
      for (const mail of wake.messages) if (mail.room) await postReply(agent, mail);
    });
    agents.push(...team);
  }
  for (let batch = 0; batch < 10; batch++)
    await owner.items.import({
      items: await runConcurrently(1_000, async (index) => ({ title: `Task ${batch}-${index}` })),
    });
  for (const [index, { api }] of agents.entries()) {
    const ref = `WB-${index + 1}`;
    const { fence } = await api.items.claim({ ref });
    if (index >= 500) await api.items.report({ ref, fence, kind: 'outcome', text: 'It is done.' });
    if (index >= 600) await owner.items.accept({ ref });
  }
  await owner.topics.record({
    run: 'first',
    topics: await runConcurrently(1_000, async (index) => ({ name: `topic${index}` })),
  });
  for (let index = 0; index < 100; index++)
    await owner.messages.post({ room: 'room-0', author: `asker-${index}`, text: 'Why is the query slow?' });
}

async function timePage(context: BrowserContext, url: string, name: string): Promise<Result> {
  const samplesMs: number[] = [];
  for (let round = 0; round < loadCount; round++) {
    const page = await context.newPage();
    await page.goto(`${url}/#/default/${name}`, { waitUntil: 'commit' });
    samplesMs.push(Number(await (await page.waitForFunction(getRenderTimeMs)).jsonValue()));
    await page.close();
  }
  const note = `a new tab → its rows drawn, p50 of ${loadCount}`;
  const value = computeLatency(samplesMs).p50Ms;
  return checkAtMost({ name: `dashboard.${name}`, value, unit: 'ms', baseline: null, target: 1_000, note });
}

/** Each page of a large fleet, in Chromium. */
export async function measureDashboard(bench: Bench): Promise<Result[]> {
  const browser = await launchChromium();
  bench.scope.defer(() => browser.close());
  const product = await startProduct(bench, { 'work.accept': 'review' });
  await populateFleet(product);
  const { url } = product.http;
  const context = await browser.newContext();
  const first = await context.newPage();
  await first.goto(`${url}${(await product.owner.tokens.signIn()).path}`);
  await first.getByRole('navigation').waitFor();
  await first.close();
  // Lets the setup's workflows finish, so that they do not slow the page loads.
  await sleep(20_000);

  const results: Result[] = [];
  for (const name of pages) results.push(await timePage(context, url, name.toLowerCase()));
  return results;
}
