// Each pattern either cannot fail once it has begun or can begin only once in a run of its characters, which keeps
// the scan linear on any input.
const fencedBlock = /(?<!`)(?<ticks>`{3,})[\s\S]*?(?:(?<!`)\k<ticks>`*|$)/;
const tildeBlock = /(?<=(?:^|\n) {0,3})(?<tildes>~{3,})[\s\S]*?(?:\n {0,3}\k<tildes>~*|$)/;
const codeSpan = /(?<!`)(?<tick>``?)(?!`)(?:(?!\n\r?\n)[\s\S])*?(?<!`)\k<tick>(?!`)/;
const urlStart = /(?<![a-z])[a-z]{2,16}:\/\/|(?<![\w@])www\.|(?<![\w.@-])\w[\w.-]*\.[a-z]{2,24}(?::\d{1,5})?\//;
// Punctuation at the end belongs to the sentence: "have you seen https://example.com?" is a question.
const urlRest = /(?:[^\s<>"`、。，：；！？（）]*[^\s<>"`、。，：；！？（）.,:;!?)'])?/;
const emailAddress = /(?<![\wÀ-ɏ.+-])[\wÀ-ɏ.+-]*[\wÀ-ɏ]@[\w-]+\.[\w.-]*\w/;

const notProse = createAlternation(
  [fencedBlock, tildeBlock, codeSpan, `(?:${urlStart.source})${urlRest.source}`, emailAddress],
  'gi',
);
const hintOfNotProse = /[`~/]|\S@|www\./i;

const sentenceStart = /(?:^|[\n.!:;,])[ \t]{0,8}/;
const auxiliary = /(?:is|are|was|were|do|does|did|has|have|can|could|will|would|shall|should)(?:n['’]t)?/;
const questionOpener = createAlternation([
  `(?:what|why|when|where|who|which|how)(?:['’]s| ${auxiliary.source})`,
  `${auxiliary.source} (?:i|you|we|they|anyone|anybody|someone|somebody)`,
  /(?:is|are|was|were|does) (?:it|this|that|there)/,
  /how (?:many|much|long|about)|any (?:ideas?|thoughts|updates?|news)/,
]);
const question = createAlternation(
  [
    // `user?.name` and `a ?? b` are code that someone left unquoted.
    /(?<![ ?])\?+(?![?\w=]|\.\w)|\?(?=[ \t]{0,8}(?:\r?\n|$))| \? (?!.{0,80} : )|[？؟¿]/,
    `${sentenceStart.source}(?:${questionOpener.source})\\b`,
    /(?:吗|嗎|ですか|ますか)(?!\p{L})/u,
  ],
  'iu',
);
const requestForReply = createAlternation(
  [
    /\b(?:please|pls|kindly),? (?:reply|respond|answer|confirm|advise|acknowledge|tell (?:me|us))\b/,
    // "Let me know if you need anything" is a way to sign off.
    /\blet (?:me|us) know\b(?! if you (?:need|have any))/,
    /\b(?:get back to (?:me|us)|report back|(?:awaiting|waiting for|need) your (?:reply|answer|decision|approval))\b/,
    /请(?:回复|确认|告知)/,
  ],
  'i',
);

/** The text with its code, URLs and e-mail addresses turned to spaces, so that every offset still holds. */
export function extractProse(text: string): string {
  return hintOfNotProse.test(text) ? text.replace(notProse, (match) => ' '.repeat(match.length)) : text;
}

/** Whether the text holds an interrogative sentence or an explicit request for a reply. */
export function asksQuestion(text: string): boolean {
  const prose = extractProse(text);
  return question.test(prose) || requestForReply.test(prose);
}

function createAlternation(patterns: readonly (RegExp | string)[], flags?: string): RegExp {
  return new RegExp(
    patterns.map((pattern) => (typeof pattern === 'string' ? pattern : pattern.source)).join('|'),
    flags,
  );
}
