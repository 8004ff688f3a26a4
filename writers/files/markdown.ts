import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { LIMITS } from "../../limits.ts";
import { type Passage, PASSAGE_BYTES, splitLines, splitParagraph } from "../split.ts";
import { readFrontMatter } from "./front-matter.ts";

interface Heading {
  depth: number;
  text: string;
  line: number;
}

/** Lines of the document that stand by themselves, from `start` up to but not including `end`. */
interface Span {
  type: string;
  start: number;
  end: number;
}

const SUBJECT_SEPARATOR = " > ";

/** A title and a section always fit in a subject together. */
const HEADING_BYTES = Math.floor((LIMITS.labelBytes - SUBJECT_SEPARATOR.length) / 2) - 1;

/** Bodies are kept as written, so their inline markup is never parsed. Link definitions stay as paragraphs. */
const structure = new MarkdownIt({ html: true }).disable(["inline", "reference"]);
// Only top-level blocks and their items are needed. Tokens for every cell would take a hundred times the file's size.
structure.block.State = class extends structure.block.State {
  override push(...args: Parameters<StateBlock["push"]>): Token {
    const token = super.push(...args);
    if (token.level > 1) this.tokens.pop();
    return token;
  }
};
const inline = new MarkdownIt({ html: true });

/** Splits at headings, then paragraphs, then sentences. A passage's subject is the trail of headings above it. */
export function* splitMarkdown(text: string, name = "Markdown"): Generator<Passage> {
  const lines = splitLines(text, name, LIMITS.markdownLines);
  const { lineCount, title } = readFrontMatter(lines);
  lines.fill("", 0, lineCount);
  let trail: Heading[] = title ? [{ depth: 0, text: shorten(title), line: 1 }] : [];
  let subject = subjectOf(trail);
  /** A heading with nothing under it may be a fact in itself, and no subject would carry it. */
  let childless: Heading | undefined;

  const under = function* (passages: Iterable<Passage>): Generator<Passage> {
    for (const passage of passages) yield subject ? { ...passage, subject } : passage;
  };

  for (const part of outline(lines)) {
    if ("depth" in part) {
      if (childless && part.depth <= childless.depth) yield* under(splitParagraph(childless.text, childless.line));
      trail = [...trail.filter(({ depth }) => depth < part.depth), { ...part, text: shorten(part.text) }];
      subject = subjectOf(trail);
      childless = part;
      // The subject holds only the start of a very long heading.
      if (Buffer.byteLength(part.text) <= HEADING_BYTES) continue;
      yield* under(splitParagraph(part.text, part.line));
    } else {
      yield* under(splitSpan(part, lines));
    }
    childless = undefined;
  }
  if (childless) yield* under(splitParagraph(childless.text, childless.line));
}

/** The headings and the spans between them, in order. */
function* outline(lines: string[]): Generator<Heading | Span> {
  const tokens = structure.parse(lines.join("\n"), {});
  for (const [i, { type, level, map, tag }] of tokens.entries()) {
    if (level > 0 || !map || type === "hr") continue;
    const [start, end] = map;
    if (type === "heading_open") {
      yield { depth: Number(tag.slice(1)), text: plainText(tokens[i + 1]?.content ?? ""), line: start + 1 };
    } else if (type.endsWith("list_open")) {
      yield* listSpans(tokens, i, lines, { type, start, end });
    } else {
      yield { type, start, end };
    }
  }
}

/** Items that blank lines set apart are paragraphs to their writer, so each gets passages of its own. */
function* listSpans(tokens: Token[], open: number, lines: string[], list: Span): Generator<Span> {
  let { start } = list;
  for (let i = open + 1; tokens[i]?.level; i++) {
    const item = tokens[i]?.level === 1 ? tokens[i]?.map?.[0] : undefined;
    if (item === undefined || item === start || lines[item - 1] !== "") continue;
    yield { ...list, start, end: item };
    start = item;
  }
  yield { ...list, start };
}

function splitSpan({ type, start, end }: Span, lines: string[]): Iterable<Passage> {
  const own = lines.slice(start, end);
  if (type === "table_open") return splitTable(own, start + 1);
  const isProse = type === "paragraph_open" || type === "blockquote_open";
  return splitParagraph(own.join("\n"), start + 1, isProse ? "sentence" : "line");
}

/** Rows mean nothing without their header, so each passage repeats it, unless it would leave no room for them. */
function* splitTable(rows: string[], line: number): Generator<Passage> {
  // Formatters pad every cell to the widest in its column, so with the padding one edit would change all rows.
  const [names = "", rule = "", ...body] = rows.map((row) => row.trim().replace(/ {2,}/g, " "));
  const head = `${names}\n${rule.replace(/-{4,}/g, "---")}\n`;
  const room = PASSAGE_BYTES - Buffer.byteLength(head);
  if (body.length === 0 || room < PASSAGE_BYTES / 4) {
    yield* splitParagraph(head + body.join("\n"), line, "line");
    return;
  }
  for (const piece of splitParagraph(body.join("\n"), line + 2, "line", room)) {
    yield { text: head + piece.text, line: piece.line === line + 2 ? line : piece.line };
  }
}

function plainText(heading: string): string {
  if (heading.length > LIMITS.labelBytes) return heading;
  return (inline.parseInline(heading, {})[0]?.children ?? [])
    .map(({ type, content }) =>
      type.endsWith("break") ? " " : type === "html_inline" && isMarkup(content) ? "" : content,
    )
    .join("")
    .trim();
}

/** An anchor is markup, but the `<T>` of `List<T>` is part of the name. */
function isMarkup(html: string): boolean {
  return /^<(?:!--|\/?(?:a|b|i|em|strong|code|kbd|span|small|sub|sup|img|br)\b)/.test(html);
}

function shorten(heading: string): string {
  const [first] = splitParagraph(heading.replace(/\s+/g, " "), 1, "line", HEADING_BYTES);
  return first?.text ?? "";
}

/** The title and the nearest heading matter most, so those between them give way first. */
function subjectOf(trail: Heading[]): string {
  const names = trail.map(({ text }) => text).filter((text, i, all) => text !== "" && text !== all[i - 1]);
  while (Buffer.byteLength(names.join(SUBJECT_SEPARATOR)) >= LIMITS.labelBytes) names.splice(1, 1);
  return names.join(SUBJECT_SEPARATOR);
}
