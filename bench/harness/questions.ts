import type { Random } from './random.ts';

export interface Question {
  readonly author: string;
  /** Unique in the run. It identifies a wake, which can arrive before the post returns the message id. */
  readonly text: string;
}

const subjects = ['database', 'checkout', 'deploy', 'search', 'billing', 'login', 'network', 'mobile', 'analytics'];
const components = ['job', 'dashboard', 'query', 'alert', 'test suite', 'cache'];
const symptoms = ['slow', 'failing', 'stuck', 'timing out', 'using so much memory'];
const runConcurrently = ['this morning', 'on staging', 'since the last release', 'for new customers'];

let questionCount = 0;

/** Returns an unaddressed question with a new author. */
export function createQuestion(random: Random): Question {
  questionCount++;
  const words = [subjects, components, symptoms, runConcurrently].map((choices) => random.pick(choices));
  return { author: `person-${questionCount}`, text: `Why is the ${words.join(' ')} (ticket ${questionCount})?` };
}

export function createItemInput(random: Random): { title: string; body: string } {
  return { title: `Repair the ${random.pick(subjects)} ${random.pick(components)}`, body: createQuestion(random).text };
}

export function getRole(agentIndex: number): string {
  return `Owns the ${subjects[agentIndex % subjects.length]} service and answers questions about it.`;
}
