/** Splits text by character class alone. A dictionary would differ between Node versions, and so would the tags. */
import { STOP_WORDS } from "./stop-words.ts";

/** A content word. */
export interface Word {
  text: string;
  /**
   * What lies between it and the content word before: a space or joiner at most, stop words that a name may hold
   * ("Bank of the West"), other stop words, or punctuation.
   */
  after: "space" | "of" | "stop" | "break";
  /** It has a capital or a digit. */
  marked: boolean;
  opensSentence: boolean;
  /** It is joined to a neighbour, as in a path or a mail address. */
  joined: boolean;
}

/** Scripts that put no space between words, or (Hangul) before a particle. Each character counts as a word. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => String.raw`\p{sc=${script}}`)
  .join("");
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}ー]]`;
const CHARACTER = String.raw`[[${UNSPACED}ー]&&[\p{L}\p{N}]]\p{M}*`;
const DECIMALS = String.raw`(?:(?<=\d)\.\d{1,16}){0,8}`;

/** Every repeat is bounded, so that time and the size of the cache stay in proportion for any input. */
const TOKEN = new RegExp(
  String.raw`${CHARACTER}|[${LETTER}--\p{M}]${LETTER}{0,63}${DECIMALS}(?:(?:\+\+|#)(?!\w))?`,
  "gv",
);
const UNSPACED_START = new RegExp(`^[${UNSPACED}ー]`, "v");
const WITHIN_NAMES = /^(?:of|the|and|a|in|for|to|on|von|der)$/i;
/** Where a word's parts meet: "3.10", "getUser", "utf8Decode", "HTTPServer". */
const SEAM = /\.|(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\d])(?=\p{Lu}\p{Ll}{2})/u;
const JOINER = /^[-_./\\@:+=~#]{1,3}$/;

function normalise(text: string): string {
  return (
    text
      // Normalising sorts each run of marks, in quadratic time.
      .replace(/(\p{M}{8})\p{M}+/gu, "$1")
      .replace(/\u00ad|\u200c|\u200d|\u2060/g, "")
      .normalize("NFKC")
      .replace(/\u2212/g, "-")
      .replace(/\b[a-z]{2,6}n['’]t\b/gi, "not")
      .replace(/(?<=[\p{L}\p{N}])['’](?:s|d|m|re|ve|ll)(?![\p{L}\p{N}])/giu, "")
      .replace(/(?<![\d,.])\d{1,3}(?:,\d{3}){1,6}(?!\d)/g, (number) => number.replaceAll(",", ""))
  );
}

/** Capitals make a name of a stop word: "the US", "server A is down". */
function isStopWord(token: string, opensSentence: boolean, following: string): boolean {
  if (token === "A") return opensSentence || /^ \p{Lu}/u.test(following);
  return STOP_WORDS.has(token.toLowerCase()) && !/^[A-Z]{2,3}$/.test(token);
}

/** The content words of a text, and its compounds: signed numbers, and three or more tokens joined by punctuation. */
export function scan(input: string): { words: Word[]; compounds: string[] } {
  const normal = normalise(input);
  const shouted = !/\p{Ll}/u.test(normal) && /\p{Lu} \p{Lu}/u.test(normal);
  const text = shouted ? normal.toLowerCase() : normal;
  const words: Word[] = [];
  const compounds: string[] = [];
  let after: Word["after"] = "break";
  let end = 0;
  let run = { start: 0, tokens: 0, signed: false };
  const closeRun = (): void => {
    if (run.tokens >= 3 || run.signed) compounds.push(text.slice(run.start - Number(run.signed), end).toLowerCase());
  };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const gap = text.slice(end, index);
    const joined = end > 0 && JOINER.test(gap);
    const opensSentence = !joined && (end === 0 || /[.!?:\n]/.test(gap));
    if (!joined) {
      closeRun();
      run = { start: index, tokens: 0, signed: gap.endsWith("-") && /^\d/.test(token) };
      if (gap.trim() !== "") after = "break";
    } else if (after === "space" && gap !== "-") words.at(-1)!.joined = true;
    run.tokens++;
    end = index + token.length;
    if (isStopWord(token, opensSentence, text.slice(end, end + 2))) {
      if (after === "space" || after === "of") after = WITHIN_NAMES.test(token) ? "of" : "stop";
      continue;
    }
    words.push({
      text: token,
      after,
      marked: /[\p{Lu}\p{N}]/u.test(token),
      opensSentence,
      joined: joined && gap !== "-",
    });
    after = "space";
  }
  closeRun();
  return { words, compounds };
}

/** Whether capitals tell names from other words here. */
export function isCased(words: Word[]): boolean {
  return words.some((word) => !word.opensSentence && /\p{Lu}/u.test(word.text));
}

export function isUnspaced(word: Word): boolean {
  return UNSPACED_START.test(word.text);
}

/** What else a word is found by: `getUserById` by get, User and Id; `v3.10` by v, 3.10, 3 and 10. */
export function partsOf(word: string): string[] {
  const halves = /^(\p{L}+)(\d[\d.]*)$|^(\d[\d.]*)(\p{L}+)$/u.exec(word)?.slice(1).filter(Boolean) ?? [word];
  const pieces = halves.flatMap((half) => half.split(SEAM));
  return [...new Set([...halves, ...pieces])].filter((part) => part !== word && !STOP_WORDS.has(part.toLowerCase()));
}
