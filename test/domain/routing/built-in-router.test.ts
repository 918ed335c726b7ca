import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { routeWithoutModel } from '../../../src/domain/routing/built-in-router.ts';
import type { PastLine, Proposal, Verdict } from '../../../src/domain/routing/router.ts';

const agents = [
  { name: 'db', role: 'PostgreSQL schemas, queries, indexes and migrations' },
  { name: 'web', role: 'Front end: React, CSS and page layout' },
  { name: 'qa', role: 'Writes and runs tests' },
  { name: 'ops', role: 'Deployments and monitoring. 负责部署和监控' },
];

function line(author: string, addressees: string[], minutesAgo = 1, text = 'Done.'): PastLine {
  return { author, addressees, text, atMs: -minutesAgo * 60_000 };
}

function route(text: string, history: PastLine[] = []): Verdict {
  return routeWithoutModel({ author: 'ann', text, atMs: 0, agents, history });
}

function proposals(text: string, history: PastLine[] = []): readonly Proposal[] {
  const verdict = route(text, history);
  return verdict.mode === 'one-of-us' ? verdict.proposals : [];
}

test.each([
  'Roll call!',
  "who's online?",
  'Everyone, report your status',
  'everyone say hi',
  'Can everyone check in',
  'what does everybody think?',
  'I need a status update from everyone',
  'status, everyone?',
  'What is each of you working on?',
  'Hello everyone, introduce yourselves',
  "Let's vote: tabs or spaces",
  'Let us vote: A or B?',
  '大家汇报一下进度',
])('routes %j in mode each', (text) => {
  expect(route(text).mode).toBe('each');
});

test.each([
  'does anyone know why it fails?',
  'the site is down for everyone',
  'everyone gets a 500',
  'Everyone is locked out',
  'I want everyone to be able to log in',
  'hi everyone, how do I reset it?',
  'thanks, everyone!',
  'the vote button is broken',
  'what does `roll call` do?',
  '大家好，怎么部署？',
])('routes %j in mode one-of-us', (text) => {
  expect(route(text).mode).toBe('one-of-us');
});

const withDb = [line('ann', ['db'], 2), line('db', ['ann'], 1, 'I added an index for the page count.')];

test.each<[string, string, PastLine[], string[]]>([
  ['a bare name beats a conversation', 'maybe QA knows', withDb, ['qa', 'db']],
  ['a name in code is only a hint', 'run `ops`, then fix the query', withDb, ['db', 'ops']],
  ['a follow-up stays', 'why?', withDb, ['db']],
  ['a follow-up stays despite a stray word', 'did you test it?', withDb, ['db', 'qa']],
  ["a follow-up stays when it echoes the partner's word", 'which page?', withDb, ['db', 'web']],
  ['a new subject moves', 'how do I centre a div in CSS?', withDb, ['web', 'db']],
  ['an old conversation fades', 'did you test it?', [line('db', ['ann'], 120)], ['qa', 'db']],
  ['turning to another agent holds', 'soon, please', [...withDb, line('ann', ['web'])], ['web', 'db']],
  ['the latest answer counts most', 'why?', [...withDb, line('web', ['ann'])], ['web', 'db']],
  ['a bystander does not take over', 'why?', [...withDb, line('ops', []), line('ops', [])], ['db', 'ops']],
  ["another person's conversation yields to a role", 'did you test it?', [line('db', ['bob'])], ['qa', 'db']],
  ['a departed agent is not proposed', 'why?', [line('gone', ['ann'])], []],
  ['word forms meet', 'deploying failed', [], ['ops']],
  ['more shared words win', 'the layout test has a slow query and no index', [], ['db', 'web', 'qa']],
  ['Chinese needs no spaces', '部署失败了', [], ['ops']],
])('ranks proposals: %s', (_, text, history, expected) => {
  expect(proposals(text, history).map(({ agent }) => agent)).toEqual(expected);
});

test('routeWithoutModel gives a reason for each proposal and for mode each', () => {
  expect(proposals('should ops test it?', withDb)).toEqual([
    { agent: 'ops', reason: 'its name is in the message' },
    { agent: 'db', reason: 'ann was talking with it' },
    { agent: 'qa', reason: 'its role fits the message (test)' },
  ]);
  expect(route('Hello. Roll call!')).toEqual({ mode: 'each', reason: 'the message asks the whole room ("roll call")' });
});

test('routeWithoutModel proposes at most 3 distinct room members', async () => {
  const members = agents.map(({ name }) => name);
  const name = fc.constantFrom(...members, 'ann', 'gone');
  const text = fc.array(fc.oneof(name, fc.string(), fc.constantFrom('css', 'tests'))).map((words) => words.join(' '));
  const past = fc.tuple(name, fc.array(name), fc.integer({ min: -5, max: 90 }), text).map((parts) => line(...parts));
  await fc.assert(
    fc.property(text, fc.array(past), (message, history) => {
      const proposed = proposals(message, history).map(({ agent }) => agent);
      expect(proposed.length).toBeLessThanOrEqual(3);
      expect(members.filter((member) => proposed.includes(member))).toHaveLength(proposed.length);
    }),
    { seed: 1 },
  );
});
