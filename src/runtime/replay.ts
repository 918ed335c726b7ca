import { hash } from 'node:crypto';
import { WatchbillError } from '../common/errors.ts';
import { findStoredResult, type KeyedRequest, replaceStoredResult, storeResult } from '../db/idempotency.ts';
import type { Call, Operation, SecretHashes } from './operation.ts';

type Fields = Record<string, unknown>;

interface StoredResult extends Fields {
  /** Absent if the operation has no secrets, or if 0.1.0 stored the result. */
  readonly secretHashes?: SecretHashes;
}

export function computeSecretHash(secret: string): string {
  return hash('sha256', secret);
}

export function createRevokedSecretError(description: string): WatchbillError {
  return new WatchbillError(
    'not_found',
    `The ${description} that this key created is no longer valid, so a repeat gets none. Use a new key to create another.`,
  );
}

function addSecretHashes({ secrets }: Operation, hashes: SecretHashes, result: Fields): SecretHashes {
  const entries = (secrets?.fields ?? []).flatMap((field) => {
    const value = result[field];
    if (typeof value !== 'string') return [];
    const secretHash = computeSecretHash(secrets?.extractSecret?.(value) ?? value);
    return [[field, [...new Set([...(hashes[field] ?? []), secretHash])]]];
  });
  return { ...hashes, ...Object.fromEntries(entries) };
}

/** Runs `work` at most once for `keyed`. A repeat gets the stored result, with its secrets from `secrets.reissue`. */
export async function runOnce(
  call: Call,
  operation: Operation,
  keyed: KeyedRequest,
  work: () => Promise<Fields>,
): Promise<object> {
  const { secrets } = operation;
  const stored: StoredResult | undefined = await findStoredResult(call.tx, keyed);
  if (!stored) {
    const result = await work();
    // A secret is never stored. Null marks one that the result did not have, so that a repeat does not reveal it.
    const markers = (secrets?.fields ?? []).map((field) => [field, result[field] === undefined ? null : undefined]);
    const secretHashes = secrets && addSecretHashes(operation, {}, result);
    storeResult(call.tx, keyed, { ...result, ...Object.fromEntries(markers), secretHashes });
    return result;
  }
  if (!secrets) return stored;

  const { secretHashes = {}, ...earlier } = stored;
  const absentFields = secrets.fields.filter((field) => earlier[field] === null);
  const reissued = absentFields.length < secrets.fields.length && (await secrets.reissue(call, earlier, secretHashes));
  const entries = Object.entries({ ...earlier, ...reissued });
  const result = Object.fromEntries(entries.filter(([field]) => !absentFields.includes(field)));
  replaceStoredResult(call.tx, keyed, { ...earlier, secretHashes: addSecretHashes(operation, secretHashes, result) });
  return result;
}
