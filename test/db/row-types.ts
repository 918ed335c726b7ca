// Rewrites a copy of src/ so that the compiler compares each declared row type with PostgreSQL's description.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { parseSync, Visitor } from 'vite';

const typeNamesByCategory = { B: 'boolean', N: 'number', D: 'number', S: 'string', A: 'readonly unknown[]' };

// The result is never, or the names of the properties that the statement does not return with that type.
const prelude = `
  type Mismatch<Row, Columns> = Row extends unknown ? { [Key in keyof Row]-?: Key extends keyof Columns
    ? NonNullable<Row[Key]> extends Columns[Key] ? never : Key : Key }[keyof Row] : never;
  declare function checkRow<Names extends never>(): <Value>(value: Value) => Value;`;

/** Finds each `sql<Row>` template and `new Table<Row>`, with an expression that builds its statement at module scope. */
function findTypedStatements(path: string, source: string) {
  const getText = (node) => source.slice(node.start, node.end);
  const found = [];
  const add = (node, expression: string) =>
    found.push({ start: node.start, end: node.end, rowType: getText(node.typeArguments.params[0]), expression });

  new Visitor({
    TaggedTemplateExpression(node) {
      if (getText(node.tag) !== 'sql' || !node.typeArguments) return;
      const { quasis, expressions } = node.quasi;
      // An expression that is not a Fragment at module scope is treated as a query parameter.
      const parts = expressions
        .map(getText)
        .map((text) => (/^[a-z]\w*(\.\w+)?$/i.test(text) ? `\${tryEvaluate(() => ${text})}` : `\${null}`));
      add(node, `sql\`${quasis.map(({ value }, index) => value.raw + (parts[index] ?? '')).join('')}\``);
    },
    VariableDeclarator({ id, init }) {
      if (init?.type === 'NewExpression' && getText(init.callee) === 'Table') add(init, `${id.name}.getSelect(0)`);
    },
  }).visit(parseSync(path, source).program);
  return found;
}

/** Sends Parse and Describe, so the statement does not run. */
function describeColumns(client: pg.Client, text: string): Promise<pg.FieldDef[]> {
  const { promise, resolve, reject } = Promise.withResolvers<pg.FieldDef[]>();
  let fields = [];
  client.query({
    submit(connection) {
      connection.parse({ text });
      connection.describe({ type: 'S' });
      connection.sync();
    },
    handleRowDescription: (description) => (fields = description.fields),
    handleError: (error) => reject(new Error(`${error.message} in: ${text}`)),
    handleReadyForQuery: () => resolve(fields),
  });
  return promise;
}

/** Inserts a type assertion around each typed statement under `directory`, and returns how many. */
export async function insertRowTypeChecks(directory: string, client: pg.Client): Promise<number> {
  const modules = globSync(join(directory, '**/*.ts'))
    .map((path) => ({ path, source: readFileSync(path, 'utf8') }))
    .filter(({ source }) => /sql<|new Table</.test(source))
    .map(({ path, source }) => ({ path, source, sites: findTypedStatements(path, source) }));
  for (const { path, source, sites } of modules) {
    const statements = `export const getStatements = () => [${sites.map(({ expression }) => expression)}];`;
    writeFileSync(path, `${source}\nfunction tryEvaluate(get) { try { return get(); } catch {} }\n${statements}`);
  }

  const { rows } = await client.query('select oid, typcategory from pg_type');
  const typeNames = new Map(rows.map(({ oid, typcategory }) => [oid, typeNamesByCategory[typcategory] ?? 'unknown']));
  const toProperty = ({ name, dataTypeID }: pg.FieldDef) => {
    const suffix = dataTypeID === pg.types.builtins.TIMESTAMPTZ ? 'Ms' : '';
    return `'${name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())}${suffix}': ${typeNames.get(dataTypeID)}`;
  };

  const statementsByModule = [];
  for (const { path } of modules) statementsByModule.push((await import(path)).getStatements());
  for (const [moduleIndex, { path, source, sites }] of modules.entries()) {
    let output = source;
    for (const [index, { start, end, rowType }] of [...sites.entries()].reverse()) {
      const columns = await describeColumns(client, statementsByModule[moduleIndex][index].template.text);
      const check = `checkRow<Mismatch<${rowType}, { ${columns.map(toProperty).join('; ')} }>>()`;
      output = `${output.slice(0, start)}${check}(${output.slice(start, end)})${output.slice(end)}`;
    }
    writeFileSync(path, output + prelude);
  }
  return modules.flatMap(({ sites }) => sites).length;
}
