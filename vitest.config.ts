import { availableParallelism } from 'node:os';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Files that run whole installations take longest, so the run must not end on them. */
class LongestFirstSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number =>
      Number(/\/test\/(cli\/(local\/)?|simulator\/)?[^/]+$/.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

type ProjectOptions = NonNullable<TestProjectInlineConfiguration['test']>;

function defineSuite(name: string, options: ProjectOptions): TestProjectInlineConfiguration {
  return {
    test: {
      name,
      include: [`test/${name}/**/*.test.ts`],
      globalSetup: 'test/global-setup.ts',
      // Temporal's native module has crashed in worker threads.
      pool: 'forks',
      // Loading the source once for each file took a tenth of the run.
      isolate: false,
      unstubEnvs: true,
      // Half of a test's time is spent waiting for other processes and for timers.
      maxWorkers: Math.min(8, 2 * availableParallelism()),
      testTimeout: 180_000,
      hookTimeout: 120_000,
      ...options,
    },
  };
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirstSequencer },
    projects: [
      defineSuite('default', { include: ['test/**/*.test.ts'], exclude: ['test/{browser,chaos,harness,package}/**'] }),
      defineSuite('browser', {}),
      defineSuite('harness', {
        maxWorkers: 2,
        globalSetup: ['test/harness/support/programs.ts', 'test/global-setup.ts'],
      }),
      // It starts a PostgreSQL and a Temporal of its own, which it kills.
      defineSuite('chaos', {
        include: [`test/chaos/${process.env.SOAK_MINUTES ? 'soak' : 'chaos'}.test.ts`],
        globalSetup: [],
        disableConsoleIntercept: true,
      }),
      defineSuite('package', { globalSetup: [], testTimeout: 300_000, hookTimeout: 600_000 }),
      defineSuite('record', { include: ['test/releases/record-*.ts'] }),
    ],
  },
});
