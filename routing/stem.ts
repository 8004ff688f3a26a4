import { stemmer } from "stemmer";

/** Accents, Hebrew points and Arabic vowel signs, which writers often leave out. Other scripts' marks are letters. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;

/** Letters that Unicode does not decompose. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const UNDECOMPOSED = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

/** The English stemmer already takes most other German endings. */
const GERMAN_ENDING = /(?<=[a-z]{4})en$/;
const RUSSIAN_ENDING = /(?<=[а-я]{3})(?:[аеиоуыьэюя]{1,2}|[ая]ми|[аеоыя][мх]|[ео]го|ов)$/;
const ARABIC_ARTICLE = /^ال(?=.{3})/;

/** What all spellings and inflections of a word have in common. One rule serves every language: a note names none. */
export function stemOf(word: string): string {
  const plain = word
    .toLowerCase()
    .normalize("NFD")
    .replace(OPTIONAL_MARKS, "")
    .replace(UNDECOMPOSED, (letter) => PLAIN[letter]!);
  const stem = /^[a-z]+$/.test(plain) ? stemmer(plain) : plain;
  return stem.replace(GERMAN_ENDING, "").replace(RUSSIAN_ENDING, "").replace(ARABIC_ARTICLE, "");
}
