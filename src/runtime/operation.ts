import { z } from 'zod';
import type { Database } from '../db/database.ts';
import type { Transaction } from '../db/transaction.ts';
import type { Platforms } from '../domain/bridges/platform.ts';
import type { Brain } from '../domain/chief/prompt.ts';
import { label } from '../domain/fields.ts';
import type { Forge } from '../domain/landings/pull-request.ts';
import type { SendParcel } from '../domain/notices/parcel.ts';
import type { Project } from '../domain/projects/queries.ts';
import type { Router } from '../domain/routing/router.ts';
import type { Caller } from '../domain/tokens/queries.ts';
import { parseInput } from './input.ts';

/** What a process gives all of its operations. */
export interface Context {
  readonly database: Database;
  readonly oneOfUs: boolean;
  readonly topicsOn: boolean;
  /** Without one, the built-in router decides. */
  readonly router: Router | undefined;
  /** The model behind a chief whose brain is `model`. */
  readonly brain: Brain | undefined;
  /** Reads pull requests. */
  readonly forge: Forge | undefined;
  readonly platforms: Platforms;
  readonly workflowPrefix: string;
  readonly sendParcel: SendParcel;
  /** Why Temporal did not answer when it was last asked, if it did not. */
  readonly temporalFault: () => string | undefined;
  /** The address of this namespace in the Temporal UI. */
  readonly temporalUi: string | undefined;
  /** Notifies open dashboards of a write. */
  readonly noteChange: () => void;
  /** Reports an error that was recovered from. */
  readonly warn: (error: unknown, message: string) => void;
}

export type CallerKind = Caller['kind'];

export interface Call<By extends Caller = Caller> {
  readonly tx: Transaction;
  readonly context: Context;
  readonly caller: By;
  /** Set where even the owner's call reaches only one project, as from a chat that is bound to it. */
  readonly confinedTo?: number;
  /** The `project` of the input. */
  readonly projectName?: string | undefined;
  /** The project that the input names, else the caller's default. */
  project(): Promise<Project>;
  /** For what spans projects: the id of the one that the input names, or null for all. */
  scope(): Promise<number | null>;
}

export interface Preparation {
  readonly context: Context;
  readonly caller: Caller;
  /** Reads in a separate transaction. Returns undefined without reading if the request's key has a stored result. */
  read<Result>(work: (call: Call) => Promise<Result>): Promise<Result | undefined>;
}

const commonFields = {
  project: label.optional().describe('By default, the caller’s own project, or `default`.'),
  key: z
    .string()
    .min(1)
    .max(256)
    .optional()
    .describe('An idempotency key: a repeat of the request gets the first result.'),
};

export type InputSchema<Shape extends z.ZodRawShape> = z.ZodObject<Shape & typeof commonFields, z.core.$strict>;

/** By output field, the hex SHA-256 of every secret that was returned under one idempotency key. */
export type SecretHashes = Readonly<Partial<Record<string, readonly string[]>>>;

interface Declaration<Shape extends z.ZodRawShape, Output extends z.ZodObject, Kind extends CallerKind, Prepared> {
  readonly summary: string;
  readonly callers: readonly Kind[];
  readonly effect: 'read' | 'write';
  /** For a read of many statements that must agree with each other. */
  readonly isSnapshot?: boolean;
  readonly input: Shape;
  readonly output: Output;
  /** Work that must hold no lock, such as asking a model. */
  prepare?(preparation: Preparation, input: z.output<z.ZodObject<Shape>>): Promise<Prepared | undefined>;
  /** Replaces the prepared value on a retry, after the database refused the first attempt. */
  readonly fallback?: NoInfer<Prepared>;
  /** One transaction. It may be run again after losing a race, so it has no effect outside the database. */
  run(
    call: Call<Extract<Caller, { kind: Kind }>>,
    input: z.output<z.ZodObject<Shape>>,
    prepared: Prepared | undefined,
  ): Promise<z.output<Output>>;
  /** Output fields that are never stored under an idempotency key, and how a repeat gets working ones. */
  readonly secrets?: {
    readonly fields: readonly (keyof z.output<Output>)[];
    /** Returns the secret in a field's `value`. By default, the whole value is the secret. */
    extractSecret?(value: string): string;
    /** Must throw `not_found` if a secret in `hashes` is no longer valid. A name in `stored` may now be a namesake's. */
    reissue(
      call: Call<Extract<Caller, { kind: Kind }>>,
      stored: z.output<Output>,
      hashes: SecretHashes,
    ): Promise<Partial<z.output<Output>>>;
  };
}

export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType>
  extends Omit<Declaration<z.ZodRawShape, z.ZodObject, CallerKind, unknown>, 'input' | 'output'> {
  readonly input: Input;
  readonly output: Output;
}

/** Declares an operation once, for the in-process client, the HTTP route, OpenAPI and the typed HTTP client. */
export function defineOperation<
  Shape extends z.ZodRawShape,
  Output extends z.ZodObject,
  Kind extends CallerKind,
  Prepared = never,
>(declaration: Declaration<Shape, Output, Kind, Prepared>): Operation<InputSchema<Shape>, Output> {
  // Strict, so that a misspelt field is an error instead of a silently different request.
  const input = z.strictObject({ ...declaration.input, ...commonFields });
  return { ...declaration, input } as unknown as Operation<InputSchema<Shape>, Output>;
}

/** Runs one operation inside another's transaction. Its input is checked, and who may call it is not. */
export function runWithin<Input, Output>(
  call: Call,
  inner: Operation<z.ZodType<unknown, Input>, z.ZodType<Output>>,
  input: Input,
): Promise<Output> {
  return inner.run(call, parseInput(inner.input, input) as Record<string, unknown>, undefined) as Promise<Output>;
}
