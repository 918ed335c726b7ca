import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findAddressees } from '../../../src/domain/routing/addressing.ts';

const agents = ['Ann', 'ann-bot', 'docs', 'test', 'v1.2', '小明', 'ΟΔΟΣ', 'https'];
const people = ['Ann Lee', '[x]^|', 'tick`'];
const nobody = { agents: [], people: [], everyone: false };

test.each<[string, string[], string[]?]>([
  ['what now, @ANN?', ['Ann']],
  ['ask @ann.', ['Ann']],
  ['(@docs/@test)', ['docs', 'test']],
  ['@docs@test', ['docs', 'test']],
  ['@ann-bot hello', ['ann-bot']],
  ['@v1.2 hello', ['v1.2']],
  ['@οδοσ hello', ['ΟΔΟΣ']],
  ['请@ann看看', ['Ann']],
  ['请＠小明看看', ['小明']],
  ['小明，看看', ['小明']],
  ['docs：看看', ['docs']],
  ['  docs: hello', ['docs']],
  ['docs - hello', ['docs']],
  ['hey docs, hello', ['docs']],
  ['ann, docs and test: hello', ['Ann', 'docs', 'test']],
  ['ann: docs: hello', ['Ann', 'docs']],
  ['ann, docs are broken', ['Ann']],
  ['ann: docs, test and lint are red', ['Ann']],
  ['@ann lee hello', [], ['Ann Lee']],
  ['[x]^|, ask @docs', ['docs'], ['[x]^|']],
  ['tick`: run `ls`', [], ['tick`']],
])('findAddressees(%j) returns %j', (text, addressedAgents, addressedPeople = []) => {
  expect(findAddressees(text, agents, people)).toEqual({
    agents: addressedAgents,
    people: addressedPeople,
    everyone: false,
  });
});

test.each([
  '',
  'docs are broken',
  'docs and test are broken',
  'I told ann, twice',
  'test --watch hangs',
  'test::unit hangs',
  '@Override is missing',
  '@anna @ann-x @ann_ @all-hands',
  'install @docs/theme and react@test',
  'run `@ann`',
  '```\nann: @all\n```',
  '`x` ann: y',
  'https://example.com/@ann',
  'mail bob@ann.example',
])('findAddressees(%j) returns no addressee', (text) => {
  expect(findAddressees(text, agents, people)).toEqual(nobody);
});

test.each(['@all', 'hi @Everyone!', '@here', '请@channel看看'])('findAddressees(%j) sets everyone', (text) => {
  expect(findAddressees(text, agents, people)).toEqual({ ...nobody, everyone: true });
});

test('findAddressees prefers a member’s name to a broadcast keyword', () => {
  expect(findAddressees('@channel hi', ['Channel'], [])).toEqual({ ...nobody, agents: ['Channel'] });
});

test('findAddressees distinguishes similar names, and ignores mentions in code spans', async () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab1_.-éя明'), minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1 }), (roster) => {
      for (const agent of roster) {
        expect(findAddressees(`look, @${agent.toUpperCase()} please`, roster, []).agents).toEqual([agent]);
        expect(findAddressees(`${agent}: look`, roster, []).agents).toEqual([agent]);
        expect(findAddressees(`look at \`@${agent}\``, roster, [])).toEqual(nobody);
      }
    }),
    { seed: 1 },
  );
});
