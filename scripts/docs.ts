import { writeFileSync } from 'node:fs';
import { referencePages } from './reference-pages.ts';

for (const [path, page] of Object.entries(referencePages)) writeFileSync(path, await page());
