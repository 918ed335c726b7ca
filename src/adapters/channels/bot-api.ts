import type { Bot } from '../../domain/notices/bot.ts';
import type { Target } from '../../domain/notices/parcel.ts';

export type BotTarget = Extract<Target, { kind: 'bot' }>;

const apiUrls: Readonly<Record<Bot['platform'], string>> = {
  telegram: 'https://api.telegram.org',
  slack: 'https://slack.com/api',
  discord: 'https://discord.com/api',
};

export function getApiUrl({ platform, apiUrl }: Pick<Bot, 'platform' | 'apiUrl'>): string {
  return (apiUrl ?? apiUrls[platform]).replace(/\/$/, '');
}
