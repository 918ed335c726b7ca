import { type Client, type Connection, isGrpcServiceError } from '@temporalio/client';

/** Temporal's `IndexedValueType`, and a value of that type for a query. */
const attributeTypes = {
  keyword: { code: 2, sample: '' },
  datetime: { code: 6, sample: '2000-01-01T00:00:00Z' },
} as const;
/** How long a failed query is cached, by whether this process may register attributes. */
const unavailableTtlMs = { permitted: 2_000, denied: 60_000 } as const;
const grpcStatus = { invalidArgument: 3, permissionDenied: 7, unimplemented: 12 } as const;

interface Target {
  readonly client: Client;
  readonly connection: Connection;
  readonly timeoutMs: number;
}

/** Search attributes that are registered together. Temporal refuses to start a workflow with one that it lacks. */
export class SearchAttributeSet {
  readonly #target: Target;
  readonly #type: keyof typeof attributeTypes;
  readonly #names: readonly string[];
  #availability: Promise<boolean> | undefined;
  #expiresAtMs = Number.POSITIVE_INFINITY;

  constructor(target: Target, type: keyof typeof attributeTypes, names: readonly string[]) {
    this.#target = target;
    this.#type = type;
    this.#names = names;
  }

  isAvailable(): Promise<boolean> {
    if (performance.now() >= this.#expiresAtMs) this.reset();
    this.#availability ??= this.#register().catch((error: unknown): never => {
      this.reset();
      throw error;
    });
    return this.#availability;
  }

  reset(): void {
    this.#availability = undefined;
    this.#expiresAtMs = Number.POSITIVE_INFINITY;
  }

  /** Where they cannot be registered (Temporal Cloud), they are available once an operator has added them. */
  async #register(): Promise<boolean> {
    const { client, connection, timeoutMs } = this.#target;
    const { code, sample } = attributeTypes[this.#type];
    const call = (request: () => Promise<unknown>): Promise<unknown> =>
      connection.withDeadline(Date.now() + timeoutMs, request);

    const searchAttributes = Object.fromEntries(this.#names.map((name) => [name, code]));
    const isDenied = await call(() =>
      connection.operatorService.addSearchAttributes({ namespace: client.options.namespace, searchAttributes }),
    ).then(
      () => false,
      // The query below distinguishes a refusal from an outage.
      (error: unknown) => hasGrpcStatus(error, grpcStatus.permissionDenied, grpcStatus.unimplemented),
    );
    try {
      await call(() => client.workflow.count(this.#names.map((name) => `${name} = '${sample}'`).join(' AND ')));
      return true;
    } catch (error) {
      if (!hasGrpcStatus(error, grpcStatus.invalidArgument, grpcStatus.permissionDenied)) throw error;
      // A production server accepts new attributes only after its next cache refresh, and an operator may add them
      // later. Waiting for either here would delay the workflow's deadline.
      this.#expiresAtMs = performance.now() + unavailableTtlMs[isDenied ? 'denied' : 'permitted'];
      return false;
    }
  }
}

/** The raw services throw the gRPC error itself, and the client wraps it as `cause`. */
function hasGrpcStatus(error: unknown, ...codes: readonly number[]): boolean {
  const grpcError = error instanceof Error && !isGrpcServiceError(error) ? error.cause : error;
  return isGrpcServiceError(grpcError) && codes.includes(grpcError.code);
}
