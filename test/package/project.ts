import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Creates an empty project outside the checkout. The caller removes it. */
export function createProject() {
  const project = mkdtempSync(join(tmpdir(), 'watchbill-package-'));
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  // npm puts the checkout's tools on PATH and names the checkout as its prefix. A user's project has neither.
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_local_prefix$/i.test(name))),
    PATH: process.env.PATH?.replaceAll(/[^:]*node_modules[^:]*:/g, ''),
  };
  return { project, inProject: execa({ cwd: project, env, extendEnv: false }) };
}
