import { stripVTControlCharacters } from 'node:util';
import { formatCount, quoteText } from '../common/text.ts';
import {
  columnName,
  type Entry,
  findWrappedBlock,
  frontMatter,
  heading,
  listMarker,
  parseJsonEntries,
  rejectTable,
  toEntry,
} from './lists.ts';

export interface OutlineNode extends Entry {
  /** Its number in an ordered list. */
  readonly listNumber: number | undefined;
  /** The text indented under it. */
  readonly body: string;
  /** The checkbox entries indented under it. */
  readonly children: readonly OutlineNode[];
}

interface Block {
  readonly line: string;
  readonly indent: number;
  readonly body: string[];
  readonly children: Block[];
}

/** Parses an indented list: text under an entry is its body, and a checkbox under it is its child. */
export function parseOutline(input: string, warn: (message: string) => void): OutlineNode[] {
  const text = stripVTControlCharacters(input).replace(frontMatter, '');
  const json = parseJsonEntries(text);
  if (json) return json.map((entry) => ({ ...entry, listNumber: undefined, body: '', children: [] }));

  const block = findWrappedBlock(text);
  const isWrapped = block !== '' && (text.trimStart().startsWith('```') || listMarker.test(block.trim()));
  const blocks = parseBlocks((isWrapped ? block : text).replace(/^<!--[\s\S]*?-->[ \t]*$/gm, '').split('\n'), warn);
  const isMarked = blocks.some(({ line }) => listMarker.test(line));
  if (!isMarked) rejectTable(blocks.map(({ line }) => line));
  const skippedBlocks = blocks.filter(({ line }, index) =>
    isMarked
      ? !listMarker.test(line)
      : index === 0 && blocks.length > 1 && !line.endsWith(':') && columnName.test(line),
  );
  if (isMarked && skippedBlocks[0]) {
    const more = skippedBlocks.length > 1 ? `, like ${formatCount(skippedBlocks.length - 1, 'other line')}` : '';
    warn(
      `${quoteText(skippedBlocks[0].line, 80)} has no list marker and was left out${more}. An entry begins with "- ".`,
    );
  }
  const [top = '', ...below] = text.trim().split(/\n\s*\n/);
  if (!isMarked && !skippedBlocks[0] && below.length === 1 && top === blocks[0]?.line && blocks.length > 2) {
    warn(
      `${quoteText(top, 80)} stands apart at the top, and was read as an entry. If it is a title, begin it with "# ".`,
    );
  }
  return toOutlineNodes(blocks.flatMap((one) => (skippedBlocks.includes(one) ? one.children : one)));
}

/** In columns, with a tab as four. */
function measureIndent(line: string): number {
  return (/^\s*/.exec(line)?.[0] ?? '').replaceAll('\t', '    ').length;
}

function hasCheckbox(line: string): boolean {
  return (listMarker.exec(line) ?? []).slice(1).some((box) => box !== undefined);
}

function parseBlocks(lines: readonly string[], warn: (message: string) => void): Block[] {
  const roots: Block[] = [];
  let open: Block[] = [];
  let fence: string | undefined;
  for (const [index, raw] of lines.entries()) {
    const line = raw.trim().replaceAll('\u00a0', ' ');
    const indent = measureIndent(raw);
    const wasFenced = fence !== undefined;
    if (fence === undefined) fence = /^(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    else if (line.startsWith(fence)) fence = undefined;
    if (wasFenced || fence !== undefined || line === '') {
      open.at(-1)?.body.push(raw);
      continue;
    }

    // Nesting needs two spaces, so that one accidental space has no effect.
    open = open.filter((block) => indent >= block.indent + 2);
    const parent = open.at(-1);
    if (parent && !hasCheckbox(line)) parent.body.push(raw);
    else if (
      parent ||
      !isHeading(line, lines.slice(index + 1).find((next) => next.trim() !== '') ?? '', indent, warn)
    ) {
      const block = { line, indent, body: [], children: [] };
      (parent?.children ?? roots).push(block);
      open.push(block);
    }
  }
  return roots;
}

function isHeading(line: string, next: string, indent: number, warn: (message: string) => void): boolean {
  if (heading.test(line) || /^\/\/(?: |$)/.test(line)) return true;
  if (listMarker.test(line)) return false;
  // "Backend:" above a list is a heading, while "Fix the login:" above indented prose is an entry.
  if (!line.endsWith(':') || next === '') return /^={3,}$/.test(next.trim());
  if (listMarker.test(next.trim())) return true;
  const precedesUnindentedLine = measureIndent(next) < indent + 2;
  if (precedesUnindentedLine && /\s/.test(line))
    warn(`${quoteText(line, 80)} ends in a colon, and was read as a heading and left out.`);
  return precedesUnindentedLine;
}

function toOutlineNodes(blocks: readonly Block[]): OutlineNode[] {
  return blocks.flatMap(({ line, body, children }) => {
    const entry = toEntry(line);
    if (entry.text === '') return toOutlineNodes(children);
    const margin = body.reduce((least, one) => (one.trim() ? Math.min(least, one.search(/\S/)) : least), Infinity);
    return {
      ...entry,
      listNumber: Number(/^(\d+)[.)]\s/.exec(line)?.[1]) || undefined,
      body: body
        .map((one) => one.slice(margin).trimEnd())
        .join('\n')
        .replace(/^\n+|\n+$/g, ''),
      children: toOutlineNodes(children),
    };
  });
}
