// Fixtures hold placeholders instead of the recording machine's paths, ports and generated secrets.
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

export type Replacements = [search: string, replacement: string][];

export const applyReplacements = (text: string, replacements: Replacements) =>
  replacements.reduce((result, [search, replacement]) => result.replaceAll(search, () => replacement), text);

export const invertReplacements = (replacements: Replacements): Replacements =>
  replacements.map(([search, replacement]) => [replacement, search]);

/** Replaces each token in `text`, and the SHA-256 that the database stores for it, with a dummy of the same length. */
export function createTokenReplacements(text: string): Replacements {
  return [...new Set(text.match(/\bwb_[\w-]{30,}/g))].flatMap((token, index): Replacements => {
    const dummyToken = `wb_dummy-${index}-`.padEnd(token.length, '0');
    return [
      [token, dummyToken],
      [hash('sha256', token), hash('sha256', dummyToken)],
    ];
  });
}

export const rewriteBackup = (file: string, replacements: Replacements) =>
  gzipSync(applyReplacements(gunzipSync(readFileSync(file)).toString(), replacements));

/** Copies the backup `file` to `outputDirectory` with `replacements` applied, and returns the copy's path. */
export function copyBackup(file: string, outputDirectory: string, replacements: Replacements) {
  const outputFile = join(outputDirectory, 'backup.jsonl.gz');
  writeFileSync(outputFile, rewriteBackup(file, replacements));
  return outputFile;
}
