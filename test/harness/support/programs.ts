import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { loadSettings } from '../../../src/settings/settings.ts';
import type { Harness } from './script.ts';

export const versions = { claude: '2.1.361', codex: '0.182.0' } as const;

const prefix = join(loadSettings().cache, `harnesses-${versions.claude}-${versions.codex}`);

/** Holds `claude` and `codex`, and nothing else. */
export const programDirectory = join(prefix, 'node_modules', '.bin');

export const programs: Record<Harness, string> = {
  claude: join(programDirectory, 'claude'),
  codex: join(programDirectory, 'codex'),
};

/**
 * Vitest global setup. The install is renamed into place atomically, so interrupted and concurrent installs are safe.
 */
export default async function installPrograms(): Promise<void> {
  if (existsSync(prefix)) return;
  console.warn(`Installing Claude Code and Codex (700 MB) into ${prefix}. This happens once.`);
  mkdirSync(loadSettings().cache, { recursive: true });
  const staging = mkdtempSync(`${prefix}.partial-`);
  const manifest = {
    dependencies: { '@anthropic-ai/claude-code': versions.claude, '@openai/codex': versions.codex },
    // Its install script links this platform's binary into place.
    allowScripts: { '@anthropic-ai/claude-code': true },
  };
  try {
    writeFileSync(join(staging, 'package.json'), JSON.stringify(manifest));
    await execa('npm', ['install', '--prefix', staging, '--no-audit', '--no-fund'], { cwd: staging });
    if (!existsSync(prefix)) renameSync(staging, prefix);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
