export const routes = ['me', 'one-of-us', 'each'] as const;
export type Route = (typeof routes)[number];
