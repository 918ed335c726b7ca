import { stripVTControlCharacters } from 'node:util';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';

export interface Entry {
  readonly text: string;
  /** True for a checked Markdown checkbox. */
  readonly isTicked: boolean;
  /** The other fields of a JSON entry, with lower-case keys. A Markdown link's target is `url`. */
  readonly fields: Readonly<Record<string, unknown>>;
}

export const listMarker = /^(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[([ xX]?)\]\s*)?|^\[([ xX])\]\s+|^[-*+•–]$/;
export const heading = /^#+(?:\s|$)|^[-=_*`~]{3,}\w*$/;
export const columnName = /^"?(?:topics?|names?|titles?|items?|tasks?|to ?do)"?$|:$/i;
const link = /\[([^[\]]+)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)/g;
const bold = /(?<!\S)\*\*(\S(?:[^*]*\S)?)\*\*(?![\w/])/g;
const comment = /^[ \t]*(?:\/\/(?: .*)?|<!--[\s\S]*?-->[ \t]*)$/gm;
export const frontMatter = /^---\n\w+:[\s\S]*?\n---$/my;
const jsonStart = /^\s*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))/;

/** Parses plain lines, Markdown, a JSON array or JSON Lines. */
export function parseList(input: string, warn: (message: string) => void): Entry[] {
  const text = stripVTControlCharacters(input).replace(frontMatter, '').replace(comment, '');
  return parseJsonEntries(text)?.filter((entry) => entry.text !== '') ?? parseLines(text, warn);
}

/** Returns the only code block in `text`, where models put their lists, or '' if there are list entries outside it. */
export function findWrappedBlock(text: string): string {
  const [before = '', block = '', after = '', ...more] = text.split(/^```\w*[ \t]*$/m);
  const isWrapped =
    more.length === 0 && !`${before}\n${after}`.split('\n').some((line) => listMarker.test(line.trim()));
  return isWrapped ? block : '';
}

/** Undefined if the list is not JSON. */
export function parseJsonEntries(input: string): Entry[] | undefined {
  const text = input.replace(comment, '');
  const json = [text.replace(/^(?:\s*# .*\n)+/, ''), findWrappedBlock(text)].find((part) => jsonStart.test(part));
  return json === undefined ? undefined : parseJsonList(json);
}

export function rejectTable(lines: readonly string[]): void {
  const rule = lines.findIndex((line) => /^\|[-:| ]*-[-:| ]*\|$/.test(line));
  if (rule >= 0)
    throw new WatchbillError('invalid_input', `"${lines[rule - 1]}" begins a table. Give one entry a line.`);
}

function normalizeEntry(text: string): string {
  return stripVTControlCharacters(text).normalize('NFC').trim();
}

function parseLines(text: string, warn: (message: string) => void): Entry[] {
  const all = text.split('\n').map((line) => line.trim());
  rejectTable(all);
  const lines = all.filter(
    (line, index) => line !== '' && !heading.test(line) && !/^={3,}$/.test(all[index + 1] ?? ''),
  );
  // Up to two lines above a marked list are its title, if a blank line follows them or the list is longer.
  const firstMarked = lines.findIndex((line) => listMarker.test(line));
  const marked = lines.filter((line) => listMarker.test(line));
  const isMarked =
    firstMarked >= 0 && lines.slice(firstMarked).every((line) => listMarker.test(line) || line.endsWith(':'));
  const isSeparated = all[all.findIndex((line) => listMarker.test(line)) - 1] === '';
  const ambiguousLines = isSeparated ? [] : lines.slice(0, firstMarked).filter((line) => !columnName.test(line));
  const isTitled = isMarked && firstMarked <= 2 && ambiguousLines.length < marked.length;
  const entries = isTitled ? marked : lines.slice(lines.length > 1 && columnName.test(lines[0] ?? '') ? 1 : 0);
  if (isTitled && ambiguousLines[0])
    warn(`"${ambiguousLines[0]}" has no list marker, and was read as a title and left out.`);

  const [top = '', ...below] = text.trim().split(/\n\s*\n/);
  if (below.length === 1 && top.trim() === entries[0] && entries.length > 2 && !isMarked) {
    warn(`"${entries[0]}" stands apart at the top, and was read as an entry. If it is a title, begin it with "# ".`);
  }
  const unmarked = entries.find((line) => !listMarker.test(line));
  if (unmarked !== undefined && marked.length > (isMarked ? 0 : 1)) {
    warn(`"${unmarked}" has no list marker, and was read as an entry. If it is a remark, begin it with "# ".`);
  }
  return entries.map(toEntry).filter((entry) => entry.text !== '');
}

export function toEntry(line: string): Entry {
  const url = [...line.matchAll(link)][0]?.[2];
  return {
    text: normalizeEntry(line.replace(listMarker, '').replace(link, '$1').replace(bold, '$1')),
    isTicked: /x/i.test(listMarker.exec(line)?.slice(1).join('') ?? ''),
    fields: url === undefined ? {} : { url },
  };
}

function parseJsonList(text: string): Entry[] {
  const isLines = /\}\s*\n\s*\{/.test(text) && text.trimStart().startsWith('{');
  const values = (isLines ? text.split('\n').filter((line) => line.trim() !== '') : [text]).map((json) => {
    try {
      return JSON.parse(json.trim()) as unknown;
    } catch (error) {
      throw new WatchbillError('invalid_json', `The list begins like JSON, and is not (${getErrorMessage(error)}).`);
    }
  });
  return values
    .flatMap((value) => getFields(value).topics ?? getFields(value).items ?? getFields(value).tasks ?? value)
    .map((value, index) => {
      const fields = getFields(value);
      const name = typeof value === 'string' ? value : (fields.name ?? fields.title ?? fields.topic ?? fields.task);
      if (typeof name !== 'string')
        throw new WatchbillError(
          'invalid_input',
          `Entry ${index + 1} must be a string, or an object with a "name" or "title".`,
        );
      return { text: normalizeEntry(name), isTicked: false, fields };
    });
}

function getFields(value: unknown): Record<string, unknown> {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return Object.fromEntries(entries.map(([name, field]) => [name.trim().toLowerCase(), field]));
}
