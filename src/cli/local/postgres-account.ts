import { chownSync, closeSync, openSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { WatchbillError } from '../../common/errors.ts';

export interface Account {
  readonly uid: number;
  readonly gid: number;
}

/** How to run one of PostgreSQL's programs on a data directory. */
export interface DataAccess extends Disposable {
  /** The path to pass to the program. */
  readonly path: string;
  readonly spawnOptions: Partial<Account> & {
    readonly cwd: string;
    readonly env: NodeJS.ProcessEnv;
    readonly stdio: ['pipe', 'pipe', 'pipe', 3];
  };
}

/** PostgreSQL refuses to run as root, so root gets an unprivileged account. Undefined for other users. */
export async function getPostgresAccount(dataDirectory: string): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const owner = statSync(dataDirectory, { throwIfNoEntry: false });
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };

  for (const name of ['postgres', 'nobody']) {
    const { stdout } = await execa({ reject: false })`id ${name}`;
    const [, uid, gid] = /^uid=(\d+)\S* gid=(\d+)/.exec(stdout ?? '') ?? [];
    if (uid && gid) return { uid: Number(uid), gid: Number(gid) };
  }
  throw new WatchbillError(
    'start_failed',
    'PostgreSQL cannot run as root, and there is no account named postgres or nobody. Create one, or set WATCHBILL_DATABASE_URL.',
  );
}

/**
 * `account` may lack search permission on the ancestors of `directory`, such as /root or the home.
 * On Linux the child therefore inherits an open descriptor and uses its /proc path, so no permission changes.
 */
export function openDataDirectory(directory: string, account: Account | undefined): DataAccess {
  if (account) chownSync(directory, account.uid, account.gid);
  // execa's types allow only descriptors up to 9, although any works at run time.
  const descriptor = openSync(directory, 'r') as 3;
  return {
    path: account && process.platform === 'linux' ? '/proc/self/fd/3' : directory,
    spawnOptions: { ...account, cwd: '/', env: { LC_ALL: 'C' }, stdio: ['pipe', 'pipe', 'pipe', descriptor] },
    [Symbol.dispose]: () => closeSync(descriptor),
  };
}
