import type { Variables } from '../settings/settings.ts';
import { truncateWithEllipsis } from './truncate.ts';

const linesMax = 60;
const lineLengthMax = 500;

/** The last `linesMax` lines of a program's output, sanitized for sending to the server. */
export class Transcript {
  readonly lines: string[] = [];
  readonly #secrets: string[] = [];

  constructor(env: Variables) {
    this.addSecrets(env);
  }

  addSecrets(env: Variables): void {
    for (const [name, value = ''] of Object.entries(env))
      if (/KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.length >= 12) this.#secrets.push(value);
  }

  add(line: string): void {
    if (line.trim() === '') return;
    this.lines.push(truncateWithEllipsis(this.sanitize(line), lineLengthMax));
    if (this.lines.length > linesMax) this.lines.shift();
  }

  /** Redacts the environment's secrets, and removes the NULs and lone surrogates that PostgreSQL cannot store. */
  sanitize(text: string): string {
    return this.#secrets
      .reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text)
      .replaceAll('\0', '')
      .toWellFormed();
  }
}
