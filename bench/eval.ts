import { resolve } from 'node:path';
import { WatchbillError } from '../src/common/errors.ts';
import { evaluateRouting } from './evals/routing.ts';
import { evaluateTopics } from './evals/topics.ts';

type Evaluation = (path: string) => object;

const evaluations = new Map<string, Evaluation>([
  ['routing', evaluateRouting],
  ['topics', evaluateTopics],
]);

function run([name = '', file, ...extra]: readonly string[]): object {
  const evaluate = evaluations.get(name);
  if (evaluate === undefined || file === undefined || extra.length > 0) {
    throw new WatchbillError('invalid_input', `Usage: npm run eval -- ${[...evaluations.keys()].join('|')} FILE`);
  }
  // npm runs scripts in the package's root, and keeps the directory it was called from in INIT_CWD.
  return evaluate(resolve(process.env.INIT_CWD ?? '.', file));
}

try {
  console.log(JSON.stringify(run(process.argv.slice(2))));
} catch (error) {
  if (!(error instanceof WatchbillError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
