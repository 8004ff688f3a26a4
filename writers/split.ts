import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "../limits.ts";
import { countLineFeeds, pastLimit } from "./table/index.ts";

export interface Passage {
  text: string;
  subject?: string;
  /** Where the passage starts, counting from 1. */
  line: number;
}

/** About 200 tokens: enough for a paragraph, and little enough that a small model finds one fact in it. */
export const PASSAGE_BYTES = 900;

/** Whoever wrote one note meant it as a unit, so it is given more room than a file's passage. */
const WHOLE_NOTE_BYTES = 3600;

/** The segmenters judge a boundary by what follows it, so they see this many code units past the last possible cut. */
const LOOKAHEAD = 64;

/** Unicode's rules end a sentence after "Dr.", an initial, or a list item's number. */
const NO_SENTENCE_END = /(?:(?:^|\s)(?:\p{Lu}|Dr|Mrs?|Ms|Prof|St|No|Nr|Fig|vs|e\.g|i\.e)|\n *\d+)\. +$/u;

type Granularity = "sentence" | "word" | "grapheme";

/** Made at first use: loading the Unicode rules takes milliseconds, and most notes are never split. */
const segmenters: Partial<Record<Granularity, Intl.Segmenter>> = {};
const encoder = new TextEncoder();
const scratch = new Uint8Array(PASSAGE_BYTES);

/** One typed text or one record: stays whole up to 3,600 bytes of UTF-8; longer text is split like a plain-text file. */
export function splitNote(text: string): Passage[] {
  const whole = text.toWellFormed().replace(/\r\n?/g, "\n");
  const trimmed = whole.trim();
  if (trimmed === "") return [];
  if (Buffer.byteLength(trimmed) > WHOLE_NOTE_BYTES) return [...splitPlainText(whole)];
  return [{ text: trimmed, line: 1 + countLineFeeds(whole.slice(0, whole.search(/\S/))) }];
}

/** Paragraphs never share a passage, so an edit to one leaves the others' passages, and their blocks, as they are. */
export function* splitPlainText(text: string, name = "The text"): Generator<Passage> {
  const lines = splitLines(text, name);
  let start = 0;
  for (let end = 0; end <= lines.length; end++) {
    if (lines[end]) continue;
    if (end > start) yield* splitParagraph(lines.slice(start, end).join("\n"), start + 1);
    start = end + 1;
  }
}

/** Drops what editors and terminals add unasked, and would make a passage a new one: endings, trailing spaces, colours. */
export function splitLines(text: string, name: string, limit: number = LIMITS.textLines): string[] {
  const lines = text.split(/\r\n?|\n/, limit + 2);
  if (lines.length - Number(lines.at(-1) === "") > limit)
    throw pastLimit(name, undefined, limit, "lines. Split it up.");
  return lines.map((line) => stripVTControlCharacters(line).trimEnd());
}

/** Cuts text whose lines end in LF into pieces of at most `maxBytes`. `cutAt` is the boundary to prefer. */
export function* splitParagraph(
  text: string,
  firstLine: number,
  cutAt: "sentence" | "line" = "sentence",
  maxBytes = PASSAGE_BYTES,
): Generator<Passage> {
  const visible = /\S/g;
  let line = firstLine;
  let counted = 0;
  for (let match = visible.exec(text); match; match = visible.exec(text)) {
    const start = match.index;
    line += countLineFeeds(text.slice(counted, start));
    counted = start;
    // Intl.Segmenter is quadratic in the length of its input, so it only ever sees a window.
    const window = text.slice(start, start + maxBytes + LOOKAHEAD);
    const fits = encoder.encodeInto(window, scratch.subarray(0, maxBytes)).read;
    const length = fits === window.length ? fits : bestCut(window, fits, cutAt);
    yield { text: window.slice(0, length).trimEnd(), line };
    visible.lastIndex = start + length;
  }
}

/** The latest boundary of the best kind that leaves a passage at least a quarter full. */
function bestCut(window: string, fits: number, cutAt: "sentence" | "line"): number {
  const graphemes = segment(window, "grapheme");
  const acceptable = (cut: number): boolean => cut > fits / 4 && graphemes.containing(cut)?.index === cut;
  const after = (character: string): number => window.lastIndexOf(character, fits - 1) + 1;
  const lineEnd = after("\n");
  if (cutAt === "line" && lineEnd > 0) return lineEnd;

  // A line feed always ends a sentence for Unicode, but in wrapped prose it is only a space.
  const sentences = segment(window.replaceAll("\n", " "), "sentence");
  for (let cut = startOf(sentences, fits); cut > fits / 4; cut = startOf(sentences, cut - 1)) {
    if (acceptable(cut) && !NO_SENTENCE_END.test(window.slice(Math.max(0, cut - 16), cut))) return cut;
  }
  const cut = [lineEnd, after(" "), startOf(segment(window, "word"), fits)].find(acceptable);
  // Only a grapheme that is longer than a whole passage is cut, and then between code points.
  return cut ?? (startOf(graphemes, fits) || fits);
}

function segment(text: string, granularity: Granularity): Intl.Segments {
  // A fixed locale keeps passages, and so note ids, the same on every machine.
  return (segmenters[granularity] ??= new Intl.Segmenter("en", { granularity })).segment(text);
}

function startOf(segments: Intl.Segments, index: number): number {
  return segments.containing(index)?.index ?? index;
}
