import { MasreadError } from "../../errors.ts";
import { ASSIGNMENT_LIMITS } from "../../limits.ts";
import { type Assignment, canonicalName } from "../../state/index.ts";
import { invalid } from "../table/index.ts";
import { NAME, parseExpression, signed } from "./expression.ts";
import type { Names } from "./names.ts";
import { QUOTED } from "./value.ts";

/** Quoted text, which hides the others; a comment; or the end of a statement. */
const PUNCTUATION = new RegExp(
  String.raw`(?<![\p{L}\p{N}])(?:${QUOTED})|(?<comment>(?<=^|[\s;])(?:#|//).*)|(?<end>;)`,
  "gsu",
);
const LIST_MARK = /^(?:[-*•]|\d+[.):])\s+/;

type Parts = Record<"a" | "b" | "sign" | "rest", string>;
type Form = [RegExp, (parts: Parts, names: Names) => Assignment];

const form = (source: string, read: Form[1]): Form => [
  new RegExp(
    `^${source
      .replace(/<([ab])>/g, `(?<$1>${NAME})`)
      .replaceAll(" ", String.raw`\s+`)
      .replaceAll("~", String.raw`\s*`)}$`,
    "isu",
  ),
  read,
];
const add = ({ a, sign, rest }: Parts): Assignment => ({
  op: "add",
  name: a,
  amount: signed(rest, /^(?:-|sub|dec)/i.test(sign)),
});
const swap = ({ a, b }: Parts): Assignment => ({ op: "swap", name: a, with: b });

/** In these patterns <a> and <b> are variables, a space is at least one space, and ~ is any. */
const FORMS: Form[] = [
  form("<a>~(?<sign>[-+])=(?<rest>.+)", add),
  form("(?:(?:let|var|const|set) )?<a>~(?::=|=(?!=)|<-(?=\\s)|←)~(?:var )?(?<rest>.*)", ({ a, rest }, names) =>
    parseExpression(a, rest, names),
  ),
  form("<a>~(?<sign>\\+\\+|--)", (parts) => add({ ...parts, rest: "1" })),
  form("swap <a>(?:~,~| and | with | )<b>", swap),
  form("swap~\\(~<a>~,~<b>~\\)", swap),
  form("<a>~(?:<->|↔)~<b>", swap),
  form("<a>~,~<b>~=~(?<rest>.*)", (parts) => {
    if (canonicalName(parts.rest).replace(/\s/g, "") === `${parts.b},${parts.a}`) return swap(parts);
    throw invalid("only a swap may assign two variables at once. Give each its own line.");
  }),
  form("set <a> (?:to )?(?<rest>.+)", ({ a, rest }, names) => parseExpression(a, rest, names)),
  form("(?<sign>add|subtract) (?<rest>\\S+) (?:to|from) <a>", add),
  form("(?<sign>add|subtract|increase|decrease|increment|decrement) <a> (?:by )?(?<rest>\\S+)", add),
  form("copy <b> (?:to|into) <a>", ({ a, b }) => ({ op: "copy", name: a, from: b })),
  form("copy <a> from <b>", ({ a, b }) => ({ op: "copy", name: a, from: b })),
];

/** The assignments of one line, which may hold none or several. */
export function parseLine(line: string, names: Names): Assignment[] {
  if (line.length > ASSIGNMENT_LIMITS.lineLength) {
    const problem = `more than ${ASSIGNMENT_LIMITS.lineLength} characters. Give each statement its own line.`;
    throw new MasreadError("LIMIT_EXCEEDED", problem);
  }
  const statements = line
    .replace(PUNCTUATION, (whole: string, comment?: string, end?: string) => (comment ? "" : end ? "\n" : whole))
    .split("\n")
    .map((statement) => statement.trim().replace(LIST_MARK, ""));
  return statements.filter(Boolean).map((statement) => parseStatement(statement, names));
}

function parseStatement(statement: string, names: Names): Assignment {
  for (const [pattern, read] of FORMS) {
    const parts = pattern.exec(statement)?.groups;
    if (!parts) continue;
    const { a = "", b = "", sign = "", rest = "" } = parts;
    return read({ a: names.resolve(a), b: names.resolve(b), sign, rest }, names);
  }
  throw invalid(
    `cannot read ${JSON.stringify(statement.slice(0, 60))}. Write x = 4, x = "text", x = x + 5, x = y or swap x y.`,
  );
}
