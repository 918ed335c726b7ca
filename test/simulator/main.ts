import { availableParallelism } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { runBatch } from './batch.ts';
import { invariants } from './oracle/oracle.ts';
import { startScratchPostgres } from './system.ts';

function createIntegerParser(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from ${minimum} to 999999999.`);
  };
}

const options = new Command('npm run simulate --')
  .description('Run generated sequences of operations on a virtual clock, and check the invariants.')
  .option('--seed <number>', 'the first seed', createIntegerParser(0), 1)
  .option('--runs <count>', 'the number of consecutive seeds', createIntegerParser(1), 50)
  .option('--jobs <count>', 'the number of processes', createIntegerParser(1), availableParallelism())
  .addOption(new Option('--invariant <name>', 'report only this invariant').choices(Object.keys(invariants)))
  .option('--no-shrink', 'do not shrink failing sequences')
  .option('--verbose', 'print the trace of each run')
  .option('--json', 'end with the summary as one line of JSON')
  .parse()
  .opts();

// A signal aborts the jobs instead of this process, so that PostgreSQL is stopped and its directory removed.
const abortController = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => abortController.abort());

await using postgres = await startScratchPostgres();
const summary = await runBatch({
  postgresUrl: postgres.url,
  firstSeed: options.seed,
  runCount: options.runs,
  jobCount: options.jobs,
  isShrinking: options.shrink,
  isVerbose: options.verbose === true,
  invariant: options.invariant,
  signal: abortController.signal,
  onLines: (lines) => console.log(lines.join('\n')),
});
const { runs, steps, operations, violations } = summary;
console.log(
  options.json
    ? JSON.stringify(summary)
    : `${runs} runs, ${steps} steps, ${operations} distinct operations, ${violations.length} violations.`,
);
process.exitCode = violations.length > 0 ? 1 : 0;
