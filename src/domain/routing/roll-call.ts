const everyone = '(?:every(?:one|body)|(?:each|every) agent|all agents)';
const clauseStart = String.raw`(?:^|[\n.!?,:;。！？，]|\b(?:ok|okay|so|now|please) )\s{0,8}`;
// Marks descriptive uses ("everyone gets a 500", "everyone who logs in"), unlike the imperative "everyone report".
const descriptiveWord = String.raw`(?:\w*[^\Wsu]s|\w+ed|who|that|else|in|on|at|with|can|cannot|will|had|got|saw|but|i)\b`;

const phrases: readonly string[] = [
  String.raw`\b(?:roll[ -]?call|sound off|show of hands|yourselves)\b`,
  String.raw`\bwho(?:['’]s| is| all is) (?:here|online|around|awake|present)\s{0,8}(?:[?!.]|$|today|right now)`,
  String.raw`\b(?:let(?:['’]?s| us)(?: all)?|please|time to|(?:take|have|hold|call|to) a(?: quick)?|cast your) votes?\b`,
  String.raw`${clauseStart}(?:quick )?(?:(?:vote|poll) ?:|vote (?:on|for|yes|now)\b)`,
  String.raw`(?<!\bthanks? (?:to )?)\b(?:(?:each|all|both|every one) of you|you (?:all|each)|y['’]all)\b`,
  String.raw`${clauseStart}(?:can|could|would|will|is|are|has|have|do|does|did) ${everyone}\b`,
  String.raw`\b(?:what|how|where)(?:['’]s| is| are| does| do| did| has) ${everyone}\b`,
  String.raw`\b(?:need|want|like|ask) ${everyone}(?: to (?!be able)|['’]s )`,
  String.raw`\b(?:hear|status|updates?|answers?|input|feedback|thoughts) from ${everyone}\b`,
  String.raw`${clauseStart}${everyone}(?: ?[,:]| - | (?!${descriptiveWord})\w{1,20})`,
  String.raw`^\s{0,8}(?:all|team)[,:]`,
  String.raw`(?<!\b(?:thanks|thank you|hi|hey|hello|bye)), ${everyone}\s{0,8}(?:[?!.]|$)`,
  String.raw`\b${everyone},? please\b`,
  '点名|點名|报数|点呼|投票(?:吧|一下)|[请来]投票',
  `${clauseStart}(?:请|請|麻烦)?(?:大家|各位|所有人|每个人|全員|皆さん|みなさん)(?!好|都|が|、?こんにちは)`,
];
const rollCall = new RegExp(phrases.join('|'));

/** Returns the phrase in lower-case `prose` that requests an answer from every agent, if any. */
export function findRollCall(prose: string): string | undefined {
  return rollCall.exec(prose)?.[0].replace(/^[\s\p{P}]+|[\s\p{P}]+$/gu, '');
}
