import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findRejectingList, getTrustPath, readMachineTrust } from '../../src/relay/machine-trust.ts';
import { scratchDirectory } from '../cli/local/support.ts';

function readTrust(content: string | Buffer) {
  const home = scratchDirectory();
  writeFileSync(getTrustPath(home), content);
  return readMachineTrust(home, { isLocal: true });
}

const text =
  'directories = ["/srv/shop"]\ncommands = ["npm test"]\nhosts = ["*.example.com", "db:5432"]\ntools = ["WebSearch"]\n';

test.each([
  ['command', 'npm test -- --watch', undefined],
  ['command', 'npm test; rm -r .', 'commands'],
  ['command', 'npm testing', 'commands'],
  ['host', 'api.example.com:443', undefined],
  ['host', 'evilexample.com:443', 'hosts'],
  ['host', 'db:22', 'hosts'],
  ['write-path', '/srv/shop/notes', undefined],
  ['read-path', '/srv/shop-old', 'directories'],
  ['tool', 'WebSearch {"query":"tides"}', undefined],
  ['tool', 'Agent {}', 'tools'],
  ['question', 'Round how?', undefined],
] as const)('the %s %j is refused by the list %s', (kind, subject, list) => {
  expect(findRejectingList(readTrust(text), 'claude', { kind, subject })).toBe(list);
});

test('a byte order mark, CRLF, letter case and a single value give the same trust', () => {
  const saved = `\uFEFF\r\n${text.replace('hosts', 'Hosts').replace('example', 'Example').replace('["npm test"]', '" npm test "').replaceAll('\n', '\r\n')}`;
  expect(readTrust(saved)).toEqual(readTrust(text));
});

test.each([
  ['host = ["a"]', '"host" is none of harnesses, directories'],
  ['directories = ["shop"]', '"shop" in directories is not an absolute path'],
  ['hosts = [443]', '443 in hosts is not HOST or HOST:PORT'],
  ['hosts = ["a"]\nHOSTS = ["b"]', 'hosts is set twice'],
  [Buffer.from('\uFEFFhosts = []', 'utf16le'), 'save it as UTF-8'],
])('%j is refused with %j', (content, message) => {
  expect(() => readTrust(content)).toThrow(message);
});
