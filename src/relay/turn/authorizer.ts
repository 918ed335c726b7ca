import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type ApprovalRequest, subjectLengthMax } from '../../protocol/approval.ts';
import { findRejectingList, type MachineTrust } from '../machine-trust.ts';
import { type Access, addCommandAccess } from '../sandbox/access.ts';
import { isSettingsPath } from '../sandbox/protected-paths.ts';
import { isWithinAny, type SandboxRules } from '../sandbox/rules.ts';
import { resolvePhysicalPath } from '../symlinks.ts';
import type { Decision } from './approval-client.ts';

export interface AuthorizerOptions {
  readonly cwd: string;
  readonly access: Access;
  readonly harness: string;
  readonly trust: MachineTrust;
  readonly secretPaths: readonly string[];
  /** What the owner always allows. */
  readonly grants: readonly ApprovalRequest[];
  askOwner(request: ApprovalRequest): Promise<Decision>;
}

const approved: Decision = { status: 'approved', isAlways: false, answer: null };

function deny(reason: string): Decision {
  return { status: 'denied', reason };
}

function isReadable(path: string, { hiddenPaths, readablePaths, writablePaths }: SandboxRules): boolean {
  return !isWithinAny(path, hiddenPaths) || isWithinAny(path, [...readablePaths, ...writablePaths]);
}

/** Decides one turn's requests for what its grants do not cover, and tracks what approvals add to its sandbox. */
export class Authorizer {
  access: Access;
  /** Of the running sandbox, if there is one. */
  rules: SandboxRules | undefined;
  /** Called when an approved request needs more than `rules` allow, so that the harness must start again. */
  onAccessWidened: (request: ApprovalRequest) => void = () => undefined;
  /** Empty files that were created to be mounted. */
  readonly createdPaths: string[] = [];
  readonly #options: AuthorizerOptions;
  readonly #decisionByHost = new Map<string, Promise<Decision>>();
  /** Commands that were approved and then interrupted by a restart. Each may run once. */
  readonly #interruptedCommands = new Set<string>();
  readonly #approvedWrites = new Set<string>();

  constructor(options: AuthorizerOptions) {
    this.#options = options;
    const { access, grants, trust, harness, secretPaths } = options;
    // A granted path is mounted from the start, which saves a restart when it is used.
    const listGrantedPaths = (kind: ApprovalRequest['kind']): string[] =>
      grants
        .filter((grant) => grant.kind === kind && !findRejectingList(trust, harness, grant))
        .map(({ subject }) => subject)
        .filter(
          (path) =>
            existsSync(path) &&
            resolvePhysicalPath(path) === path &&
            !isWithinAny(path, secretPaths) &&
            !isSettingsPath(path),
        );
    this.access = {
      ...access,
      readablePaths: [...access.readablePaths, ...listGrantedPaths('read-path')],
      writablePaths: [...access.writablePaths, ...listGrantedPaths('write-path')],
    };
  }

  authorize(request: ApprovalRequest): Promise<Decision> {
    const { kind, subject } = request;
    // A program opens many connections for one download, so a host's decision lasts for the turn.
    if (kind === 'host') return this.#decisionByHost.getOrInsertComputed(subject, () => this.#ask(request));
    if (kind === 'command') return this.#authorizeCommand(request);
    if (kind === 'read-path' || kind === 'write-path') return this.#authorizePath(request);
    return this.#ask(request);
  }

  async #ask(request: ApprovalRequest): Promise<Decision> {
    const { trust, harness, askOwner } = this.#options;
    if (request.subject.length > subjectLengthMax || request.subject.trim() === '')
      return deny(`The owner is asked only about 1 to ${subjectLengthMax} characters.`);
    const list = findRejectingList(trust, harness, request);
    return list
      ? deny(`This machine accepts no approval of that: it is not in "${list}" of its trust.toml.`)
      : askOwner(request);
  }

  async #authorizeCommand(request: ApprovalRequest): Promise<Decision> {
    const { subject } = request;
    if (this.#interruptedCommands.delete(subject)) return approved;
    const remark = this.rules && !this.access.canEdit ? ', where its sandbox lets it change no file' : '';
    const decision = await this.#ask({ ...request, detail: `In ${request.detail ?? this.#options.cwd}${remark}.` });
    const access = addCommandAccess(this.access, subject);
    if (decision.status === 'denied' || !this.rules || access === this.access) return decision;
    this.#interruptedCommands.add(subject);
    return this.#widenAccess(access, request);
  }

  async #authorizePath({ kind, subject }: ApprovalRequest): Promise<Decision> {
    const { cwd, secretPaths } = this.#options;
    // The owner is shown where the path leads, and not the name of a symlink.
    const path = resolvePhysicalPath(resolve(cwd, subject));
    const isWrite = kind === 'write-path';
    if (isWrite && isSettingsPath(path))
      return deny('No agent may write the settings of git, a harness, an editor or a shell.');
    const { readablePaths, writablePaths } = this.access;
    if (isWithinAny(path, isWrite ? writablePaths : [...readablePaths, ...writablePaths])) return approved;
    if (isWrite && this.#approvedWrites.has(path)) return approved;
    const ownPaths = [resolvePhysicalPath(cwd), ...(this.rules?.writablePaths ?? [])];
    if (isWithinAny(path, secretPaths) && !isWithinAny(path, ownPaths))
      return deny('No agent may use Watchbill’s own files or the user’s credentials.');

    const request = { kind, subject: path };
    const decision = await this.#ask(request);
    if (decision.status === 'denied' || !this.rules) return decision;
    if (!isWrite)
      return isReadable(path, this.rules)
        ? decision
        : this.#widenAccess({ ...this.access, readablePaths: [...this.access.readablePaths, path] }, request);
    this.#approvedWrites.add(path);
    if (isWithinAny(path, this.rules.writablePaths)) return decision;
    // The agent may have changed a symlink on the way while the owner was deciding.
    if (resolvePhysicalPath(path) !== path) return deny(`${path} has become a symlink.`);
    this.#ensureFile(path);
    return this.#widenAccess({ ...this.access, writablePaths: [...this.access.writablePaths, path] }, request);
  }

  #ensureFile(path: string): void {
    if (existsSync(path)) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '', { flag: 'wx' });
    this.createdPaths.push(path);
  }

  /** The harness is about to be ended, so it gets no decision. */
  #widenAccess(access: Access, request: ApprovalRequest): Promise<never> {
    this.access = access;
    this.onAccessWidened(request);
    return new Promise(() => undefined);
  }

  listUnusedFiles(): string[] {
    return this.createdPaths.filter((path) => statSync(path, { throwIfNoEntry: false })?.size === 0);
  }
}
