import { expect, test, vi } from 'vitest';
import { parseList } from '../../src/cli/lists.ts';
import { parseOutline } from '../../src/cli/outline.ts';

const names = ['C# tips', 'Café prices, 2027'];
const [a, b] = names;
const jsonLines = names.map((name) => JSON.stringify({ name })).join('\n');

test.each([
  ['lines', `${a}\n\n\n  ${b}\t`],
  ['a column with its name', `Topic\n${a}\n${b}`],
  ['decomposed accents', `${a}\n${b}`.normalize('NFD')],
  ['colours', `\x1b[32m- ${a}\x1b[0m\n- ${b}`],
  [
    'Markdown',
    `---\ntitle: Found\n---\n# Found\n<!-- by\nthe crawler -->\n* **${a}**\n\n## More\n2) [${b}](https://example.com/a_(b))`,
  ],
  ['a list under a title', `This week\n\n- ${a}\n- ${b}`],
  ['a JSON array', JSON.stringify(names)],
  ['a JSON object', JSON.stringify({ topics: [{ Title: a }, { topic: b }] }, null, 2)],
  ['JSON Lines', jsonLines],
  ['JSON under a comment', `// exported today\n${jsonLines}`],
  ['JSON under a heading', `# Found\n${jsonLines}`],
  ['JSON in a code block', `Here they are:\n\`\`\`json\n${JSON.stringify(names)}\n\`\`\`\nEnjoy.`],
])('%s', (_, text) => {
  const warn = vi.fn();
  expect(parseList(text, warn).map((entry) => entry.text)).toEqual(names);
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  '[RFC] Streams',
  'Ignore src/**/a and lib/**/b',
  '**kwargs and **args',
  '#1 cause of outages',
  '3.5 is out',
])('"%s" is read as it is', (text) => expect(parseList(text, vi.fn())).toMatchObject([{ text }]));

test('parseList keeps checkbox states and link URLs', () => {
  expect(parseList('- [x] Done\n- [ ] Read [this](https://example.com)', vi.fn())).toEqual([
    { text: 'Done', isTicked: true, fields: {} },
    { text: 'Read this', isTicked: false, fields: { url: 'https://example.com' } },
  ]);
});

test.each(['Odd one\n\nRice\nBeans', '- Rice\nOdd one\n- Beans', 'Odd one\nRice\n- Beans'])(
  'parseList keeps an ambiguous line of %j and warns',
  (text) => {
    const warn = vi.fn();
    expect(parseList(text, warn)).toHaveLength(3);
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('"Odd one"'));
  },
);

test.each([
  ['["Rice",]', 'begins like JSON'],
  ['["Rice", {"name": null}]', 'Entry 2'],
  ['| Topic | Votes |\n| --- | --: |\n| Rice | 3 |', 'begins a table'],
])('%j is refused', (text, cause) => {
  expect(() => parseList(text, vi.fn())).toThrow(cause);
});

test('parseList skips a title directly above its list and warns', () => {
  const warn = vi.fn();
  expect(parseList('This week\n- Rice\n- Beans', warn)).toHaveLength(2);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('"This week"'));
});

test('parseOutline warns when it skips a line that ends in a colon', () => {
  const warn = vi.fn();
  expect(parseOutline('Fix the parser:\nShip it\nSay this:', warn)).toMatchObject([
    { text: 'Ship it' },
    { text: 'Say this:' },
  ]);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('"Fix the parser:"'));
});
