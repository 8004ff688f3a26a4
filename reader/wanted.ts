/** What kind of answer a question wants, as far as ordinary English shows it. Other questions want `anything`. */

export type Wanted = "date" | "number" | "anything";

const KINDS: [Wanted, RegExp][] = [
  [
    "number",
    /\bhow (many|much|old|long|far|tall|high|big|large)\b|\b(what|which) (year|percent(age)?|century|decade)\b/i,
  ],
  ["date", /^\W*when\b|\bwhen\W*$|\b(what|which) (\w+ ){0,2}(date|birthday)\b/i],
];

export function wantedBy(question: string): Wanted {
  return KINDS.find(([, words]) => words.test(question))?.[0] ?? "anything";
}

/** Whether the answer may be among the question's own words. */
export function offersChoice(question: string): boolean {
  return / or |\b(which( one)? of|out of|between|among)\b|或|还是| oder | ou /i.test(question);
}

const PLURAL = String.raw`(?!does)(\w{2,}[^\Wsui]s|people|children)`;
const LISTS = [
  String.raw`^\W*(?:which|what) (?:(?!(?:is|are|was|were|do|does|did) )\w+ ){0,2}?${PLURAL} (?:does|has|\w*[^\Ws])\b`,
  String.raw`^\W*(?:(?:what|which|who) (?:are|were)|list|name)\b.*?\b${PLURAL}\b`,
  String.raw`\ball (?:of )?(?:the|our|my) (?:\w+ )?${PLURAL}\b`,
  String.raw`\b(every(?:thing|one|body))\b|^\W*(list)\b`,
].map((source) => new RegExp(source, "is"));

/** The word by which a question asks for several things: "pumps" in "Which pumps are offline?". */
export function pluralIn(question: string): string | undefined {
  return LISTS.map((list) => list.exec(question)?.slice(1).find(Boolean)).find(Boolean);
}

/** "Who used to own it?" and "Where did she use to live?" are about the past. "What is used to deploy?" is not. */
const USED_TO = String.raw`\bused to\b(?<!\b(?:is|are|was|were|be|been|gets?|got)\b.*)|\buse to\b(?<=^\W*(?:where|who|how) did .*)`;

/** "What was it before?", but not "Have we seen it before?". */
const BEFORE = String.raw` before(?=\W*$)(?<=^\W*(?:wh|how).*)`;

const AGES = {
  oldest: /\b(original(ly)?|initial(ly)?|at first)\b ?/i,
  previous: new RegExp(String.raw`(?:\b(?:previous|former)(?:ly)?\b|${USED_TO}) ?|${BEFORE}`, "i"),
};

/** Which of several notes on one thing is meant. A note knows nothing of its age, so `rest` is what to ask it. */
export function ageWanted(question: string): { age: keyof typeof AGES; rest: string } | undefined {
  const age = (["oldest", "previous"] as const).find((name) => AGES[name].test(question));
  return age && { age, rest: question.replace(AGES[age], "") };
}

export function isYesOrNo(text: string): boolean {
  return /^(yes|no)\b\W*$/i.test(text);
}

const COUNTED =
  /\p{N}|\b(no(ne)?|zero|one|once|two|twice|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred|thousand|[mb]illion|dozen|half|third|quarter|first|second|\w+th)s?\b/iu;

export function hasNumber(text: string): boolean {
  return COUNTED.test(text);
}
