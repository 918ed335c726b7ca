import { toIsoTimestamp } from '../common/time.ts';
import type { Statement } from '../db/sql.ts';
import { Fragment, toStatement } from '../db/sql.ts';
import type { Effect, Phase, Transaction } from '../db/transaction.ts';

export interface Identified {
  readonly id: string | number;
}

/** Compares a row before and after a transaction, and schedules its workflow. See timers.ts. */
export type TimerRule<Row> = (tx: Transaction, before: Row | undefined, after: Row | undefined) => Promise<void> | void;

/** Work that follows any change to a row. It runs once per transaction and `key`. */
export interface Trigger {
  readonly phase: Phase;
  readonly key: string;
  readonly effect: Effect;
}

export interface TableOptions<Row> {
  readonly name: string;
  /** Properties map to columns as in query results: `sentAtMs` is the timestamp `sent_at`. */
  readonly immutable: readonly (keyof Row & string)[];
  readonly mutable: readonly (keyof Row & string)[];
  readonly timers?: readonly TimerRule<Row>[];
  readonly getTrigger?: (row: Row) => Trigger;
  /** For a table that keeps no closed rows. */
  readonly isDeleted?: (row: Row) => boolean;
}

interface Column<Row> {
  readonly property: keyof Row & string;
  readonly name: string;
  readonly isTimestamp: boolean;
}

/** The mapping between a row type and its table, and the statements that write it. */
export class Table<Row extends Identified> {
  readonly options: TableOptions<Row>;
  /** Selects a `Row`. */
  readonly columns: Fragment;
  readonly #allColumns: readonly Column<Row>[];
  readonly #updatedColumns: readonly Column<Row>[];
  readonly #texts: Readonly<Record<'select' | 'insert' | 'create' | 'update' | 'delete', string>>;

  constructor(options: TableOptions<Row>) {
    this.options = options;
    const generated = [...options.immutable, ...options.mutable].map(toColumn<Row>);
    const mutable = options.mutable.map(toColumn<Row>);
    this.#allColumns = [toColumn<Row>('id'), ...generated];
    this.#updatedColumns = [toColumn<Row>('id'), ...mutable];
    this.columns = new Fragment(joinNames(this.#allColumns));

    const table = `watchbill.${options.name}`;
    const input = `json_populate_recordset(null::${table}, $1)`;
    const getInsert = (names: string): string => `insert into ${table} (${names}) select ${names} from ${input}`;
    const assignments = mutable.map(({ name }) => `${name} = input.${name}`).join(', ');
    this.#texts = {
      select: `select ${this.columns.text} from ${table} where id = $1`,
      insert: getInsert(this.columns.text),
      create: `${getInsert(joinNames(generated))} returning id`,
      // Without $2, a plan that was made while the table was small would scan all of it.
      update: `update ${table} t set ${assignments} from ${input} input where t.id = input.id and t.id = any($2)`,
      delete: `delete from ${table} where id = any($1)`,
    };
  }

  getSelect(id: Row['id']): Statement<Row> {
    return toStatement(this.#texts.select, [id]);
  }

  getInsert(rows: readonly Row[]): Statement<never> {
    return toStatement(this.#texts.insert, [serializeValue(this.#allColumns, rows)]);
  }

  /** For a table whose ids the database generates. */
  getCreate(row: Row): Statement<Pick<Row, 'id'>> {
    return toStatement(this.#texts.create, [serializeValue(this.#allColumns, [row])]);
  }

  getUpdate(rows: readonly Row[]): Statement<never> {
    return toStatement(this.#texts.update, [serializeValue(this.#updatedColumns, rows), rows.map(({ id }) => id)]);
  }

  getDelete(rows: readonly Row[]): Statement<never> {
    return toStatement(this.#texts.delete, [rows.map(({ id }) => id)]);
  }

  /** Parses a row as PostgreSQL's `to_json` writes it. */
  parseJson(json: Readonly<Record<string, unknown>>): Row {
    const row: Record<string, unknown> = {};
    for (const { property, name, isTimestamp } of this.#allColumns) {
      const value = json[name];
      row[property] = isTimestamp && typeof value === 'string' ? Date.parse(value) : value;
    }
    return row as Row;
  }
}

function toColumn<Row>(property: keyof Row & string): Column<Row> {
  const name = property.replace(/Ms$/, '').replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return { property, name, isTimestamp: property.endsWith('Ms') };
}

function joinNames(columns: readonly { readonly name: string }[]): string {
  return columns.map(({ name }) => name).join(', ');
}

function serializeValue<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const toRecord = (row: Row): object => {
    const record: Record<string, unknown> = {};
    for (const { property, name, isTimestamp } of columns) {
      const value = row[property];
      if (value !== null) record[name] = isTimestamp && typeof value === 'number' ? toIsoTimestamp(value) : value;
    }
    return record;
  };
  return JSON.stringify(rows.map(toRecord));
}
