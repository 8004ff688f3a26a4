/** Finds the two things that a question compares, and what it asks of them. The patterns are ordinary English. */

/** What is to be found out about each thing, and how the two findings give the answer. */
export type Comparison =
  | { kind: "time"; sign: 1 | -1; event: string | undefined }
  | { kind: "amount"; sign: 1 | -1; comparative: string; noun: string | undefined }
  | { kind: "same"; sign: 1 | -1; attribute: string }
  | { kind: "both"; verb: string; predicate: string };

export interface Pair {
  things: [string, string];
  comparison: Comparison;
  /** What is compared in place of each thing itself: "owner" in "Which dog has the older owner?". */
  role: string | undefined;
  /** Otherwise the answer is one of the things. */
  wantsYesOrNo: boolean;
}

const EARLIER = "first|earlier|earliest|sooner|before|older|oldest|elder|eldest|longer ago";
const LATER = "last|later|latest|after|younger|youngest|newer|newest|(?:more|most) recent(?:ly)?";
const MORE = "more|most|(?:larg|bigg|great|high|long|tall|heavi|wid|deep)(?:er|est)";
const LESS = "less|least|(?:few|small|low|short|light|narrow|cheap)(?:er|est)";
const CUE = `(?:${EARLIER}|${LATER}|${MORE}|${LESS})`;
const VERB = "is|are|was|were|do|does|did|has|have|had|can|will";
const EVENT = String.raw`(?:\p{L}+ed|born|built|made|written|shot|sent|held|begun|began|begin|start|end|die|ran|run|left|leave|c[ao]me out)`;

const pattern = (source: string, flags = ""): RegExp => new RegExp(source, `iu${flags}`);

/** Words that lead from the second thing to what is said of both: "... located in the same city". */
const TIE = String.raw`(?:,? (?:both|all|each|${VERB}|shares?|uses?|runs?|lives?|works?|belongs?|comes?|originates?|members?|${EVENT}|from|of|in|on|at|to|by|for|with)\b)`;

interface Form {
  /** It has the groups `things` and `asked`. Without a `joiner`, it has the things apart, as `one` and `other`. */
  pattern: RegExp;
  joiner: string | undefined;
}

const form = (source: string, joiner?: string): Form => ({ pattern: pattern(`^${source}$`), joiner });
const DEGREE = `(?:(?:${VERB}|${EVENT}|the|an?) )*`;

const FORMS: Form[] = [
  // Which is older, A or B?
  form(String.raw`(?<asked>(?:in )?wh.*?\b${CUE}\b[^,:;]*?) ?[,:;?–—] ?(?<things>.+)`, "or"),
  form(`(?<asked>wh.*? ${CUE}) (?:between|out of|of) (?<things>.+)`, "and|or"),
  form(`(?<asked>wh.*? ${CUE}) (?<things>.+)`, "or"),
  // Between A and B, which is older?
  form(`(?:between|out of|of) (?<things>.+), (?<asked>wh.+)`, "and|or"),
  // Which of A and B is older?
  form(`wh\\w+ (?:one )?(?:of|out of|between) (?<things>.+?) (?<asked>(?:${VERB}|${EVENT}) .+)`, "and|or"),
  // Was A or B built first?
  form(String.raw`(?:${VERB}) (?<things>.+? or .+?) (?<asked>${DEGREE}${CUE}\b.*)`, "or"),
  // Is A older than B?
  form(
    String.raw`(?<yes>${VERB}) (?<one>.+?) (?<asked>${DEGREE}(?:${CUE}(?: \p{L}+){0,2} than|before|after)) (?<other>.+)`,
  ),
  // Is A in the same city as B?
  form(String.raw`(?<yes>${VERB}) (?<one>.+?)(?<asked>${TIE}* the same \p{L}+(?: \p{L}+)?) as (?<other>.+)`),
  // Are A and B in the same city?
  form(
    `(?<yes>${VERB}) (?:both )?(?<things>.+? and .+?)(?<asked>(?:,? (?:both|have|has) .*|${TIE}*) (?:the same|different) .+)`,
    "and",
  ),
  // Are A and B both ports?
  form(`(?<yes>(?<verb>${VERB})) (?<things>.+? and .+?),? both (?<asked>.+)`, "and"),
];

/** "has the older owner", "whose owner is older", "have owners who ...". */
const ROLE = pattern(
  String.raw`\b(?:whose (?<a>\p{L}+)|ha(?:s|ve|d) (?:the |an? )?(?:(?:older|younger|newer) (?<b>\p{L}+)|(?!same|different|${CUE}\b|been)(?<c>\p{L}+) (?:who|that|which|from|of the same|with|${EVENT})\b))`,
);

function comparisonIn(asked: string, verb: string | undefined): Comparison | undefined {
  if (verb) return { kind: "both", verb, predicate: asked };
  const alike = /\b(same|different) (.+)$/i.exec(asked);
  if (alike) return { kind: "same", sign: /same/i.test(alike[1]!) ? 1 : -1, attribute: alike[2]! };
  const when = [
    ...asked.matchAll(pattern(String.raw`(?:\b(${EVENT}) (?:the )?)?\b(?:(${EARLIER})|${LATER})\b`, "g")),
  ].at(-1);
  const amount = pattern(
    String.raw`\b(?!(?:more|most) recent|longer ago)((${MORE})|${LESS})\b(?: (?!than\b)(.+?))?(?: than)?$`,
  ).exec(asked);
  if (amount)
    return { kind: "amount", sign: amount[2] ? 1 : -1, comparative: amount[1]!.toLowerCase(), noun: amount[3] };
  if (!when) return undefined;
  const event =
    when[1] ??
    pattern(String.raw`\b(?:first to (.+)|${CUE} (${EVENT}))$`)
      .exec(asked)
      ?.slice(1)
      .find(Boolean);
  return { kind: "time", sign: when[2] ? -1 : 1, event };
}

/** A name may hold a joiner of its own, so each place is a way to split. */
function splits(things: string, joiner: string): [string, string][] {
  return [...things.matchAll(pattern(`,? (?:${joiner}) `, "g"))].map(({ 0: word, index }) => [
    things.slice(0, index),
    things.slice(index + word.length),
  ]);
}

/** Takes off what stands before both things: "the dogs Rex and Fido", "the owners of Rex and Fido", "the owner of Rex and the owner of Fido". */
function withoutHead(things: [string, string]): Pick<Pair, "things" | "role"> {
  const [one, other] = things.map((thing) => /^(?:the )?(\p{Ll}+) of (?:both )?(.+)/u.exec(thing));
  const shared = one && (other ? one[1] === other[1] : one[1]!.endsWith("s"));
  const names = shared ? [one[2]!, other?.[2] ?? things[1]] : things;
  const bare = names.map((name) => name.replace(/^(?:the )?\p{Ll}+s(?:, | (?=\p{Lu}))/u, ""));
  return { things: bare as [string, string], role: shared ? one[1] : undefined };
}

/** No comparison is longer. The patterns take more than linear time. */
const MAX_CHARACTERS = 300;

/** The ways to read a question as a comparison, likeliest first. The notes decide between them. */
export function pairsIn(question: string): Pair[] {
  const text = question
    .replace(/\s+/g, " ")
    .trim()
    .replace(/ ?[?.]$/, "");
  if (text.length > MAX_CHARACTERS) return [];
  return FORMS.flatMap(({ pattern, joiner }) => {
    const found = pattern.exec(text)?.groups;
    const comparison = found && comparisonIn(found.asked!, found.verb);
    const wantsYesOrNo = found?.yes !== undefined;
    if (!comparison || (comparison.kind === "same" && !wantsYesOrNo)) return [];
    const had = Object.values(ROLE.exec(found.asked!)?.groups ?? {}).find(Boolean);
    const ways: [string, string][] = joiner ? splits(found.things!, joiner) : [[found.one!, found.other!]];
    return ways.map(withoutHead).map(({ things, role = had }) => ({ things, role, comparison, wantsYesOrNo }));
  });
}
