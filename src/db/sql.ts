import { hash } from 'node:crypto';

/** What all uses of one piece of SQL share. The name makes PostgreSQL parse and plan it once per connection. */
interface Template {
  readonly name: string;
  readonly text: string;
  /** Of the result's columns, cached by the first execution. */
  propertyNames?: readonly string[];
}

export interface Statement<Row> {
  readonly template: Template;
  readonly values: unknown[];
  /** Never set: it carries the row type. */
  readonly row?: Row;
}

/** Constant SQL that several statements share, such as a list of columns. A statement keeps the first that it is given. */
export class Fragment {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const templates = new WeakMap<TemplateStringsArray, Template>();

/**
 * A statement whose text is fixed and whose values are parameters. In its rows `room_id` becomes `roomId`, and a
 * timestamp `sent_at` becomes `sentAtMs`, a number.
 */
export function sql<Row = never>(strings: TemplateStringsArray, ...parts: unknown[]): Statement<Row> {
  let template = templates.get(strings);
  if (template === undefined) {
    let position = 0;
    const text = strings.reduce((before, after, index) => {
      const part = parts[index - 1];
      return `${before}${part instanceof Fragment ? part.text : `$${++position}`}${after}`;
    });
    template = getTemplate(text);
    templates.set(strings, template);
  }
  return { template, values: parts.filter((part) => !(part instanceof Fragment)) };
}

const builtTemplates = new Map<string, Template>();

/** For SQL that the source assembles from its own constants. Values are `$1` and so on. */
export function toStatement<Row>(text: string, values: readonly unknown[]): Statement<Row> {
  const template = builtTemplates.get(text) ?? getTemplate(text);
  builtTemplates.set(text, template);
  return { template, values: [...values] };
}

function getTemplate(text: string): Template {
  return { name: `watchbill_${hash('sha256', text).slice(0, 24)}`, text };
}

const mergedTemplates = new Map<string, Template>();

/** Combines writes into one statement. They run in no defined order and see the same snapshot, so none may depend on another. */
export function mergeWrites(writes: readonly Statement<unknown>[]): Statement<never> {
  const template = mergedTemplates.getOrInsertComputed(writes.map((write) => write.template.name).join(), () => {
    let offset = 0;
    const clauses = writes.map(({ template: { text }, values }, index) => {
      const clause = `write_${index} as (${text.replace(/\$(\d+)/g, (_, position) => `$${Number(position) + offset}`)})`;
      offset += values.length;
      return clause;
    });
    return getTemplate(`with ${clauses.join(', ')} select where false`);
  });
  return { template, values: writes.flatMap(({ values }) => values) };
}
