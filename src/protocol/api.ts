import type { Api } from '../domain/operations.ts';

export type { Mail } from '../domain/messages/queries.ts';
export type { RoomSettings } from '../domain/rooms/table.ts';
export type { Wake } from '../domain/turns/wakes.ts';
export type { Api };

/**
 * Returns a proxy over `extras` with a typed method per operation, which invokes `call` with the operation's name. It
 * imports only types, so the HTTP client and the CLI load no server code.
 */
export function withOperations<Extras extends object>(
  extras: Extras,
  call: (name: string, input: object) => Promise<unknown>,
): Api & Extras {
  // `await` reads `then` and `JSON.stringify` reads `toJSON`, so neither may resolve to an operation.
  const isOperationName = (name: string | symbol): name is string =>
    typeof name === 'string' && name !== 'then' && name !== 'toJSON';
  const createGroupProxy = (group: string): object =>
    new Proxy(
      {},
      { get: (_, name) => (isOperationName(name) ? (input = {}) => call(`${group}.${name}`, input) : undefined) },
    );
  return new Proxy(extras, {
    get: (target, name) =>
      name in target || !isOperationName(name) ? Reflect.get(target, name) : createGroupProxy(name),
  }) as Api & Extras;
}
