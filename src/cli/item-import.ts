import { WatchbillError } from '../common/errors.ts';
import { formatCount, quoteText, toSingleLine } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { type Output, parseChoice, printWarning } from './command.ts';
import { formatTable } from './format.ts';
import { type OutlineNode, parseOutline } from './outline.ts';

type NewItem = Parameters<Api['items']['import']>[0]['items'][number];
type SharedFields = Omit<NewItem, 'title' | 'afterEntries'>;

export interface ListOptions {
  readonly chain?: boolean;
  readonly again?: boolean;
  readonly key?: string;
}

interface Row {
  /** Such as "3", or "3.1" for the first checkbox under the third entry. */
  readonly position: string;
  readonly node: OutlineNode;
  readonly title: string;
  readonly isTicked: boolean;
  readonly parent: Row | undefined;
  /** Its dependencies as positions and item references, including those of `parent`. */
  readonly after: readonly string[];
}

const itemRef = /^wb-?\d+$/i;
const target = /^(?:wb-?\d+|\d+(?:\.\d+)*)$/i;
const afterClause = /\s*\(after:?\s+([^()]+)\)\.?$/i;
const settings = ['priority', 'documents', 'accept', 'assign', 'frozen'] as const;
const knownFields = [...settings, ...'title name topic task body description url after done'.split(' ')];

function throwImportError(message: string): never {
  throw new WatchbillError('invalid_input', message);
}

function splitDependencies(text: string): string[] {
  return text.split(/(?:[\s,;&]|\band\b)+/i).filter((one) => one !== '');
}

function toImportRows(nodes: readonly OutlineNode[], warn: (text: string) => void, parent?: Row): Row[] {
  return nodes.flatMap((node, index) => {
    const clause = splitDependencies(afterClause.exec(node.text)?.[1] ?? '');
    const isClause = clause.length > 0 && clause.every((one) => target.test(one));
    const title = isClause ? node.text.replace(afterClause, '') : node.text;
    if (/\((?:after|depends on):?\s*(?:#|wb-?)?\d/i.test(title))
      warn(`${quoteText(title, 80)} was read as a title only. For dependencies, end it like "(after 1, 3, WB-7)".`);
    const listed = splitDependencies([node.fields.after ?? []].flat().join(' '));
    if (typeof (node.fields.done ?? false) !== 'boolean')
      throwImportError(`"done" of ${quoteText(title, 80)} must be true or false.`);
    const row: Row = {
      position: `${parent ? `${parent.position}.` : ''}${index + 1}`,
      node,
      title,
      isTicked: node.isTicked || node.fields.done === true,
      parent,
      after: [...(parent?.after ?? []), ...(isClause ? clause : []), ...listed],
    };
    return [row, ...toImportRows(node.children, warn, row)];
  });
}

/** Rejects a dependency on a missing position, or on a number that is one entry's `listNumber` and another's position. */
function checkPositions(rows: readonly Row[]): void {
  const numbered = rows.filter(({ parent, node }) => !parent && node.listNumber !== undefined);
  // Markdown allows "1." on every line.
  const shown = numbered.every(({ node }) => node.listNumber === 1) ? [] : numbered;
  const positions = new Set(rows.map(({ position }) => position));
  for (const { title, after } of rows) {
    for (const position of after.filter((one) => !itemRef.test(one))) {
      const cause = `${quoteText(title, 80)} is after ${toSingleLine(position, 40)}`;
      const top = Number.parseInt(position, 10);
      const other = shown.find((row) => row.node.listNumber === top && row.position !== String(top));
      if (other)
        throwImportError(
          `${cause}, but the entry numbered ${top} is at position ${other.position}. Number the list from 1 on.`,
        );
      if (!positions.has(position))
        throwImportError(`${cause}, and the list has no such entry. Give a position from 1, or an item such as WB-7.`);
    }
  }
}

/** Sorts children before their parent, which depends on them. */
function sortByDependencies(rows: readonly Row[], parent?: Row): Row[] {
  return rows
    .filter((row) => row.parent === parent)
    .flatMap((row) => [...(row.node.children.length > 0 ? sortByDependencies(rows, row) : []), row]);
}

function formatBody({ node: { body, fields }, parent, title }: Row, shared: SharedFields): string {
  const parts = [
    body,
    fields.body ?? fields.description,
    fields.url,
    parent && `Part of: ${parent.title}`,
    shared.body,
  ];
  if (parts.some((part) => part != null && typeof part !== 'string'))
    throwImportError(`The body and the url of ${quoteText(title, 80)} must be text.`);
  return parts.filter(Boolean).join('\n\n');
}

/** Converts `text` to the input of `items.import`, with each item's position in the list. */
export function readItems(
  text: string,
  shared: SharedFields,
  { chain }: ListOptions,
  warn: (text: string) => void,
): { items: NewItem[]; positions: string[]; ticked: number } {
  const rows = toImportRows(parseOutline(text, warn), warn);
  if (rows.length === 0) throwImportError('The list has no entries. Give one a line.');
  checkPositions(rows);
  const unknown = new Set(rows.flatMap(({ node }) => Object.keys(node.fields)));
  for (const name of knownFields) unknown.delete(name);
  if (unknown.size > 0) warn(`These fields were ignored: ${toSingleLine([...unknown].join(', '), 200)}.`);

  const uncheckedRows = rows.filter(({ isTicked }) => !isTicked);
  const indexes = new Map(uncheckedRows.map(({ position }, index) => [position, index]));
  const chained = chain ? sortByDependencies(rows).filter(({ isTicked }) => !isTicked) : [];
  const items = uncheckedRows.map((row): NewItem => {
    const { fields, children } = row.node;
    const previousPosition = chained[chained.indexOf(row) - 1]?.position ?? [];
    const dependencyPositions = [
      row.after,
      previousPosition,
      children.map((_, index) => `${row.position}.${index + 1}`),
    ].flat();
    const overrides = settings
      .filter((name) => fields[name] != null)
      .map((name) => [
        name,
        name === 'priority' || name === 'accept' ? parseChoice(String(fields[name])) : fields[name],
      ]);
    return {
      ...shared,
      ...Object.fromEntries(overrides),
      title: row.title,
      body: formatBody(row, shared),
      after: [...(shared.after ?? []), ...row.after.filter((one) => itemRef.test(one))],
      afterEntries: [...new Set(dependencyPositions.flatMap((position) => indexes.get(position) ?? []))],
    };
  });
  return { items, positions: [...indexes.keys()], ticked: rows.length - uncheckedRows.length };
}

export async function importItemList(
  api: Api,
  text: string,
  shared: SharedFields,
  options: ListOptions,
): Promise<Output> {
  const { items, positions, ticked } = readItems(text, shared, options, (warn) => printWarning(`warning: ${warn}`));
  const imported = await api.items.import({ items, again: options.again, key: options.key }).catch((error: unknown) => {
    if (!(error instanceof WatchbillError)) throw error;
    // The server's indexes are zero-based and exclude checked entries, so map them to `positions`.
    const message = error.message.replace(/"items\.(\d+)\.?([^"]*)"/g, (_, index: string, field: string) =>
      field ? `"${field}" of entry ${positions[Number(index)]}` : `Entry ${positions[Number(index)]}`,
    );
    throw new WatchbillError(error.code, message, { cause: error });
  });

  const results = imported.items.map((result, index) => {
    const { title = '', after = [], afterEntries = [] } = items[index] ?? {};
    const refs = [...after, ...afterEntries.map((other) => imported.items[other]?.ref)];
    const remarks = [
      refs.length > 0 && `after ${refs.join(', ')}`,
      result.resembles?.grade === 'same' && `looks the same as ${result.resembles.ref}`,
    ];
    return { json: { ...result, title }, remark: result.isNew ? remarks.filter(Boolean).join('; ') : 'already there' };
  });
  const existingCount = imported.items.filter(({ isNew }) => !isNew).length;
  const totals = [
    `Added ${formatCount(items.length - existingCount, 'item')}.`,
    ticked > 0 && `Skipped ${ticked} ticked.`,
    existingCount > 0 && `Left ${existingCount} already there unchanged; --again adds such entries anew.`,
  ];
  const rows = results.map(({ json, remark }) => [json.ref, json.title, remark]);
  return {
    json: { items: results.map(({ json }) => json), ticked },
    text: [...(rows.length > 0 ? formatTable(['ITEM', 'TITLE', ''], rows) : []), totals.filter(Boolean).join(' ')],
  };
}
