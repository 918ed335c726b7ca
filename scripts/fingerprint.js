// Part of the bootstrap. It compares contents, because a checkout or a copy changes times without changing the build.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const fingerprintFile = 'dist/.fingerprint';

/** A digest of everything that the build reads. */
export function fingerprint() {
  const sources = ['src', 'web'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((path) => join(folder, path)),
  );
  const inputs = [...sources.sort(), 'package-lock.json', 'tsconfig.json', 'scripts/build.ts'];
  return digestOf(inputs.filter((path) => statSync(path).isFile()).flatMap((path) => [path, readFileSync(path)]));
}

export function isBuilt() {
  return existsSync(fingerprintFile) && readFileSync(fingerprintFile, 'utf8') === fingerprint();
}

export function digestOf(parts) {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}
