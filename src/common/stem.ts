const suffix = /(?:ations?|ments?|ing|ers?|ies|ied|e[sd]?|y|(?<![su])s)$/;
const stemLengthMin = 3;

/** Strips suffixes repeatedly, so that "deploy", "deploys" and "deployments" share a stem, which need not be a word. */
export function stemWord(word: string): string {
  const cut = word.search(suffix);
  if (cut >= stemLengthMin) return stemWord(word.slice(0, cut));
  return word.length > stemLengthMin && word.at(-1) === word.at(-2) ? word.slice(0, -1) : word;
}
