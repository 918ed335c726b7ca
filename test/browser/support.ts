import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { pollOptions } from '../support/fleet.ts';
import { launchChromium } from './chromium.ts';

/** Launches Chromium for the test file. The returned function opens a URL in a new browser context. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (url: string, options: BrowserContextOptions = {}) => {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    const page = await context.newPage();
    const errors: string[] = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(url);
    return {
      page,
      errors,
      card: (name: string) => page.getByRole('region', { name }),
      async go(name: string) {
        await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }).click();
        await page.getByRole('heading', { level: 1, name }).waitFor();
        await page.locator('main[aria-busy=false]').waitFor();
      },
    };
  };
}

export function textOf(locator: Locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n'), pollOptions);
}

export async function enter(within: Locator, label: string, text: string) {
  await within.getByLabel(label).fill(text);
  await within.getByLabel(label).press('Enter');
}
