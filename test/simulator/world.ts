import { isDeepStrictEqual } from 'node:util';
import { chooseDecisions } from './chief.ts';
import type { Environment, Peer } from './environment.ts';
import { type Agent, createFleet, type Fleet } from './fleet.ts';
import type { Ledger } from './oracle/ledger.ts';
import { Oracle } from './oracle/oracle.ts';
import { Random } from './random.ts';
import { type Api, isWriteOperation, type Outcome, type System, type Wake, withOperations } from './system.ts';

/** An operation failed. The oracle has seen the failure, and the action that made the call ends. */
export class OperationError extends Error {}

/** The simulated clients of one run. Every call and delivery passes through it to the oracle and the trace. */
export class World implements Peer {
  readonly system: System;
  readonly url: string;
  readonly oracle: Oracle;
  readonly owner: Api = this.createClient('owner', null);
  readonly trace: string[] = [];
  readonly succeededOperations = new Set<string>();
  fleet: Fleet = createFleet();
  backup: { lines: string[]; fleet: Fleet; ledger: Ledger } | undefined;
  /** While true, each write is sent twice with one key, as after a lost reply. */
  isLosingReplies = false;
  /** While true, calls overlap and share one time on the clock. */
  isConcurrent = false;
  hasFaults = true;
  hasWritten = false;
  readonly #modelRandom: Random;
  #textCount = 0;
  #keyCount = 0;

  constructor({ system, url }: Environment, seed: number) {
    this.system = system;
    this.url = url;
    this.#modelRandom = new Random(seed);
    this.oracle = new Oracle(
      () => system.nowMs,
      (line) => this.log(line),
    );
  }

  log(line: string): void {
    this.trace.push(`${new Date(this.system.nowMs).toISOString().slice(8, 23)} ${line}`);
  }

  /** Returns a text with a unique marker at each end, so that the oracle can recognize it and detect truncation. */
  createText(ending: '?' | '.', paddingLength = 0): string {
    const index = ++this.#textCount;
    return `[t${index}] ${'x'.repeat(paddingLength)}[e${index}]${ending}`;
  }

  createClient(principal: string, token: string | null): Api {
    return withOperations({}, (name, input) => this.call(principal, token, name, input));
  }

  getAgentClient({ name, token }: Agent): Api {
    return this.createClient(name, token);
  }

  async call(principal: string, token: string | null, name: string, input: object): Promise<object> {
    const isWrite = isWriteOperation(name);
    this.hasWritten ||= isWrite;
    // A distinct time for each write lets the oracle attribute a timestamped effect to its call.
    if (isWrite && !this.isConcurrent) await this.system.setClock(this.system.nowMs + 1);
    const isRepeated = isWrite && this.isLosingReplies && !/^(relay|hooks)\./.test(name);
    const keyedInput = isRepeated ? { ...input, key: `key-${++this.#keyCount}` } : input;
    const call = { principal, name, input, isWrite, isConcurrent: this.isConcurrent };
    this.oracle.observeRequest(call);
    let outcome = await this.system.perform(token, name, keyedInput);
    if (isRepeated && outcome.isSuccess) outcome = await this.#repeatCall(token, name, keyedInput, outcome.result);
    if (isWrite || !outcome.isSuccess) {
      const result = outcome.isSuccess ? formatValue(outcome.result) : `${outcome.code}: ${outcome.message}`;
      this.log(`  ${principal} ${name} ${formatValue(keyedInput)} -> ${result}`);
    }
    this.oracle.observeOutcome(call, outcome);
    if (!this.isConcurrent) await this.system.waitForTasks();
    if (!outcome.isSuccess) throw new OperationError(`${name} failed: ${outcome.message}`);
    this.succeededOperations.add(name);
    return outcome.result;
  }

  async #repeatCall(token: string | null, name: string, input: object, firstResult: object): Promise<Outcome> {
    if (!this.isConcurrent) await this.system.waitForTasks();
    const repeat = await this.system.perform(token, name, input);
    // The first call may have revoked its own token, and a repeat issues new secrets.
    if (!repeat.isSuccess && repeat.code === 'unauthenticated') return { isSuccess: true, result: firstResult };
    const hasSecret = ['token', 'secret', 'webhookSecret', 'path'].some((field) => field in firstResult);
    const normalize = (value: object): unknown => JSON.parse(JSON.stringify(value));
    if (repeat.isSuccess && (hasSecret || isDeepStrictEqual(normalize(repeat.result), normalize(firstResult))))
      return repeat;
    if (!this.isConcurrent)
      this.oracle.report(
        'idempotent-retry',
        `${name} returned ${formatValue(firstResult)}, then ${formatValue(repeat)}`,
      );
    return { isSuccess: true, result: firstResult };
  }

  async connectAgent(agent: Agent): Promise<void> {
    if (agent.transport === 'launched' && this.fleet.relayState !== 'up') return;
    agent.isOnline = true;
    this.hasWritten = true;
    if (agent.transport === 'stream' || agent.transport === 'launched')
      await this.system.openStream(agent.token, (wake) => this.#receiveWake(agent.name, wake));
  }

  async disconnectAgent(agent: Agent): Promise<void> {
    this.log(`  ${agent.name} goes offline`);
    agent.isOnline = false;
    agent.inbox = [];
    this.hasWritten = true;
    this.system.closeStream(agent.token);
    await this.system.waitForTasks();
  }

  #receiveWake(agentName: string, wake: Wake): void {
    const messages = wake.messages.map(({ id, author, text }) => `${id} ${author}: ${text}`);
    this.log(`    wake ${wake.id} to ${agentName} ${wake.session} ${formatValue(messages)}`);
    this.oracle.observeWake(agentName, wake);
    const agent = this.fleet.agents.find(({ name }) => name === agentName);
    if (!agent?.isOnline) return;
    if (!agent.inbox.some(({ id }) => id === wake.id)) agent.inbox.push(wake);
    if (!this.fleet.sessions.some(({ id }) => id === wake.session))
      this.fleet.sessions.push({ agentName, id: wake.session });
  }

  handleRequest(path: string, body: unknown): { status: number; body?: object } {
    const [, kind, agentName = ''] = path.split('/');
    if (kind === 'agents') {
      this.#receiveWake(agentName, body as Wake);
      return { status: this.fleet.agents.find(({ name }) => name === agentName)?.isOnline ? 200 : 503 };
    }
    if (kind === 'channel') {
      const { notices } = body as { notices: { id: number; text: string }[] };
      for (const { id, text } of notices)
        this.log(`    notice ${id} (${this.fleet.channelStatus}) ${formatValue(text)}`);
      if (this.fleet.channelStatus === 200) this.oracle.observeDelivery(notices);
      return { status: this.fleet.channelStatus };
    }
    const { number } = (body as { variables: { number: number } }).variables;
    const state = this.fleet.pullRequestStates[number] ?? 'OPEN';
    if (state === 'unavailable') return { status: 502 };
    const pullRequest = {
      state,
      headRefName: `change-${number}`,
      createdAt: new Date(this.system.nowMs).toISOString(),
      mergedAt: state === 'MERGED' ? new Date(this.system.nowMs).toISOString() : null,
      mergeCommit: state === 'MERGED' ? { oid: 'a'.repeat(40) } : null,
      autoMergeRequest: null,
      mergeQueueEntry: null,
      timelineItems: { nodes: [] },
    };
    return { status: 200, body: { data: { repository: { pullRequest } } } };
  }

  readonly decideAsModel: Peer['decideAsModel'] = async ({ data }) => {
    if (this.hasFaults && this.#modelRandom.nextBoolean(0.25))
      return { kind: this.#modelRandom.pickOne(['failed', 'unknown']), error: 'The simulated model failed.' };
    const { decisions } = chooseDecisions(data, this.#modelRandom, this.hasFaults);
    this.log(`    model decides ${formatValue(decisions)}`);
    return { kind: 'decided', decisions };
  };

  handleError(description: string): void {
    this.oracle.report('no-internal-error', description);
  }
}

function formatValue(value: unknown): string {
  const text = JSON.stringify(value, (key, field) => (/token|secret/i.test(key) || field === null ? undefined : field));
  return text.replaceAll(/x{20,}/g, ({ length }) => `<${length} x>`).slice(0, 260);
}
