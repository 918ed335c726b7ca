import { keepPreviousData, type UseMutationResult, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useMemo, useSyncExternalStore } from 'react';
import type { Api } from '../src/protocol/api.ts';
import { apiFor } from './connection.ts';

export type Result<Call extends (...input: never[]) => Promise<unknown>> = Awaited<ReturnType<Call>>;

export interface Route {
  readonly project: string;
  readonly page: string;
  readonly rest: readonly string[];
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** `#/project/page/…` */
export function useRoute(): Route {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  return useMemo(() => {
    const [project, page, ...rest] = hash
      .split('/')
      .slice(1)
      .map((part) => new URLSearchParams(`_=${part}`).get('_') ?? '');
    return { project: project || 'default', page: page || 'overview', rest };
  }, [hash]);
}

export function href(...parts: readonly string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

/** Reads from the current project, and again whenever anything changes. Undefined until the first answer. */
export function useRead<Value>(
  key: readonly unknown[],
  read: (api: Api) => Promise<Value>,
  { keepsLast = false, isLive = true } = {},
): Value | undefined {
  const { project } = useRoute();
  return useQuery({
    queryKey: [project, ...key],
    queryFn: () => read(apiFor(project)),
    ...(keepsLast && { placeholderData: keepPreviousData }),
    ...(!isLive && { staleTime: 'static', gcTime: 0, refetchInterval: false }),
  }).data;
}

export function useWrite<Input = void>(
  write: (api: Api, input: Input) => Promise<unknown>,
): UseMutationResult<unknown, Error, Input> {
  const { project } = useRoute();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => write(apiFor(project), input),
    onSuccess: () => queries.invalidateQueries(),
  });
}

export function useStatus(): Result<Api['status']['get']> | undefined {
  return useRead(['status'], (api) => api.status.get());
}

const agentsMax = 10_000;

export function useAgents(): Result<Api['agents']['list']>['agents'] | undefined {
  return useRead(['agents'], async (api) => {
    let page = await api.agents.list({ limit: 1_000 });
    const { agents } = page;
    while (page.next !== null && agents.length < agentsMax) {
      page = await api.agents.list({ limit: 1_000, after: page.next });
      agents.push(...page.agents);
    }
    return agents;
  });
}
