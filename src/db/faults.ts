import pg from 'pg';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';

export function toConnectionError(cause: unknown): WatchbillError {
  // OpenSSL's verification codes, such as UNABLE_TO_VERIFY_LEAF_SIGNATURE and CERT_HAS_EXPIRED, and Node's for a host name.
  if (cause instanceof Error && 'code' in cause && /CERT|^UNABLE_TO_/.test(String(cause.code))) {
    const remedy =
      "Set sslrootcert in the database URL to its authority's file, and connect by a host name that it lists.";
    const message = `PostgreSQL's TLS certificate was rejected (${cause.message}). ${remedy}`;
    return new WatchbillError('invalid_setting', message, { cause });
  }
  // pg-pool's error message when no connection becomes free in time.
  const message =
    getErrorMessage(cause) === 'timeout exceeded when trying to connect'
      ? 'Every connection to PostgreSQL is busy. Try again; if it goes on, PostgreSQL is overloaded or stuck.'
      : `PostgreSQL is unavailable (${getErrorMessage(cause)}). Check that it is running, then try again.`;
  return new WatchbillError('database_unavailable', message, { cause });
}

/** A deadlock, or a constraint named `…_race`: one that a transaction breaks only by acting on an outdated read. */
export function isRetryableConflict(error: unknown): boolean {
  const { code, constraint } = error as Partial<pg.DatabaseError>;
  return code === '40P01' || constraint?.endsWith('_race') === true;
}

export function isOutage(error: unknown): boolean {
  // Classes 08, 53 and 57: connection failures, exhausted resources, shutdown. 25P03: the idle timeout.
  // 25006: a read-only server, such as the former primary after a failover.
  if (error instanceof pg.DatabaseError) return /^(08|53|57|25P03|25006)/.test(error.code ?? '');
  // pg's own errors carry no code.
  return (
    error instanceof Error &&
    !(error instanceof WatchbillError) &&
    ('syscall' in error || /^(Connection terminated|Query read timeout|Client .* not queryable)/.test(error.message))
  );
}

/** For example by `statement_timeout`. The connection remains usable. */
export function wasCancelled(error: unknown): boolean {
  return (error as Partial<pg.DatabaseError>).code === '57014';
}

/** Behind a pooler in transaction mode, a connection's prepared statements are another client's, or are missing. */
export function isPoolerFault(error: unknown): boolean {
  return error instanceof pg.DatabaseError && (error.code === '42P05' || error.code === '26000');
}

export function toPoolerError(symptom: string): WatchbillError {
  const message = `${symptom}, so the database URL probably names a pooler in transaction mode. Connect directly, or set the pooler to session mode.`;
  return new WatchbillError('invalid_setting', message);
}

export function isLockTimeout(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === '55P03';
}

export function toLockError(cause: unknown, waitedMs: number): WatchbillError {
  const message = `Another transaction has held a lock that this call needs for over ${waitedMs} ms. Nothing was changed. Try again once it commits.`;
  return new WatchbillError('database_unavailable', message, { cause });
}

/** If the connection failed while the commit was on its way, PostgreSQL may have applied it. */
export function toCommitError(error: unknown): unknown {
  const isConnectionLost =
    error instanceof WatchbillError && error.code === 'database_unavailable' && !isRefusedWrite(error.cause);
  if (!isConnectionLost) return error;
  const message = `The connection to PostgreSQL failed during the commit (${getErrorMessage(error.cause)}), so the outcome is unknown. Retry with the same "key".`;
  return new WatchbillError('database_unavailable', message, { cause: error.cause });
}

/** Class 53, such as a full disk, or a read-only server: PostgreSQL rolled the transaction back and said so. */
export function isRefusedWrite(error: unknown): boolean {
  return error instanceof pg.DatabaseError && /^(53|25006)/.test(error.code ?? '');
}
