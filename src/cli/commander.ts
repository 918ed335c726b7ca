import { createRequire } from 'node:module';

// An ESM import of commander adds 2 ms to every command, while Node scans its source for exports.
export const { Command, InvalidArgumentError } = createRequire(import.meta.url)(
  'commander',
) as typeof import('commander');
