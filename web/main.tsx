import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { getErrorMessage } from '../src/common/errors.ts';
import { App, Gate } from './app.tsx';
import { followChanges, isSignedIn, signIn } from './connection.ts';
import './style.css';

const queries = new QueryClient({
  // Ages grow, and health can turn red, with nothing written. The server may be on this machine, so "offline" means nothing.
  defaultOptions: {
    queries: { retry: false, refetchInterval: 20_000, refetchIntervalInBackground: true, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

const refusal = await signIn().then(() => undefined, getErrorMessage);
addEventListener('hashchange', () => location.hash.startsWith('#code=') && location.reload());
if (isSignedIn()) void followChanges(() => queries.invalidateQueries(undefined, { cancelRefetch: false }));

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>{isSignedIn() ? <App /> : <Gate refusal={refusal} />}</QueryClientProvider>,
);
