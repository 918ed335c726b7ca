export const slackScopes: readonly string[] = [
  'chat:write',
  'channels:history',
  'groups:history',
  'im:history',
  'mpim:history',
  'commands',
];

const slackManifest = {
  display_information: { name: 'Watchbill' },
  features: {
    bot_user: { display_name: 'watchbill', always_online: true },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    slash_commands: [
      { command: '/watchbill', description: 'Steer the agents', usage_hint: 'status | add | accept | pause' },
    ],
  },
  oauth_config: { scopes: { bot: slackScopes } },
  settings: {
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    event_subscriptions: { bot_events: ['message.channels', 'message.groups', 'message.im', 'message.mpim'] },
  },
};

// View Channel, Send Messages, Read Message History (which a reply needs) and Send Messages in Threads.
const discordPermissions = 2 ** 10 + 2 ** 11 + 2 ** 16 + 2 ** 38;

export function getDiscordInviteUrl(applicationId: string): string {
  return `https://discord.com/oauth2/authorize?client_id=${applicationId}&scope=bot&permissions=${discordPermissions}`;
}

/** The manual steps required on each platform before a bot can connect. */
export const setupSteps: Record<'telegram' | 'slack' | 'discord', readonly string[]> = {
  telegram: [
    'Send /newbot to @BotFather, and copy the token.',
    'For a group: send /setprivacy to @BotFather and choose Disable, then add the bot to the group. A private chat with the bot needs neither.',
  ],
  slack: [
    `At https://api.slack.com/apps choose Create New App, then From a manifest, and paste:\n${JSON.stringify(slackManifest)}`,
    'Under Basic Information, generate an app-level token with the scope connections:write. It starts with xapp-.',
    'Under OAuth & Permissions, install the app and copy the bot token. It starts with xoxb-.',
    'In the channel, send /invite @watchbill.',
  ],
  discord: [
    'At https://discord.com/developers/applications choose New Application.',
    'On its Bot page, turn on Message Content Intent, then choose Reset Token and copy the token.',
    `Invite the bot to your server, with the Application ID from General Information:\n${getDiscordInviteUrl('APPLICATION_ID')}`,
  ],
};
