import { startDiscord } from './discord.ts';
import { startSlack } from './slack.ts';
import { startTelegram } from './telegram.ts';

export const startChat = { telegram: startTelegram, slack: startSlack, discord: startDiscord };
