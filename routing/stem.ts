import { stemmer } from "stemmer";

/** Accents, Hebrew points and Arabic vowel signs, which writers often leave out. Other scripts' marks are letters. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;

/** Letters that Unicode does not decompose. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const UNDECOMPOSED = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

/** What all spellings and inflections of a word have in common. One rule serves every language: a note names none. */
export function stemOf(word: string): string {
  const plain = word
    .toLowerCase()
    .normalize("NFD")
    .replace(OPTIONAL_MARKS, "")
    .replace(UNDECOMPOSED, (letter) => PLAIN[letter]!);
  if (/^[a-z]+$/.test(plain)) return stemmer(plain.replace(/(?<=.{4})en$/, "e"));
  return plain.replace(/(?<=[а-я]{3})(?:[аеиоуыьэюя]{1,2}|[ая]ми|[аеоыя][мх]|[ео]го|ов)$/, "").replace(/^ال(?=.{3})/, "");
}
