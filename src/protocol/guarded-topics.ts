import { type ErrorCode, getErrorMessage, WatchbillError } from '../common/errors.ts';
import type { Annotation } from '../domain/topics/record.ts';
import { loadSettings } from '../settings/settings.ts';

export interface TopicRun {
  run: string;
  topics: { name: string; domain?: string | null | undefined }[];
  dryRun?: boolean | undefined;
  project?: string | undefined;
}

interface Recorded {
  topics: (Annotation & { name: string })[];
  repeated: boolean;
}

export interface GuardedResult extends Recorded {
  /** Set if recording failed, in which case the topics are unannotated. */
  warning?: { code: ErrorCode; message: string };
}

export function toUnannotatedResult(topics: readonly { name: string }[]): Recorded {
  return {
    topics: topics.map(({ name }) => ({ name, times: 0, covered: false, coveredAt: null, match: null })),
    repeated: false,
  };
}

/** Records a discovery run's topics. Never throws, so that a recording failure cannot discard the run's results. */
export async function recordGuarded(
  record: (run: TopicRun) => Promise<Recorded>,
  run: TopicRun,
  warn: (text: string) => void = console.warn,
): Promise<GuardedResult> {
  try {
    return loadSettings().topicsOn ? await record(run) : toUnannotatedResult(run.topics);
  } catch (error) {
    const message = getErrorMessage(error);
    warn(`warning: these topics are not annotated, and may not be recorded. ${message}`);
    return {
      ...toUnannotatedResult(run.topics),
      warning: { code: error instanceof WatchbillError ? error.code : 'internal', message },
    };
  }
}
