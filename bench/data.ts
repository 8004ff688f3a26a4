/** The public question sets, and their scoring. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Paragraph {
  id: string;
  title: string;
  text: string;
}

export interface Question {
  question: string;
  answer: string;
  aliases: string[];
  support: string[];
  split?: string;
}

export const DATA_OPTION = { data: { type: "string", default: "../shared/data" } } as const;

/** XQuAD has no split, so its first questions serve for tuning. */
const XQUAD_TRAIN = 200;

function readRows<Row>(path: string): Row[] {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line) as Row);
}

export function paragraphsOf(data: string, set: string): Paragraph[] {
  return readRows(join(data, set, "corpus.jsonl"));
}

export function questionsOf(data: string, set: string, split: string): Question[] {
  const all = readRows<Question>(join(data, set, "questions.jsonl"));
  return all.filter((row, i) => (row.split ?? (i < XQUAD_TRAIN ? "train" : "dev")) === split);
}

/** `count` items, evenly spaced. */
export function spread<Item>(items: Item[], count: number): Item[] {
  const taken = Math.min(count, items.length);
  return Array.from({ length: taken }, (_, i) => items[Math.floor((i * items.length) / taken)]!);
}

function wordsOf(text: string): string[] {
  const words = text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s]/gu, "")
    .split(/\s+/);
  return words.filter((word) => !["", "a", "an", "the"].includes(word));
}

/** SQuAD's token F1, from 0 to 100, against the best of the accepted answers. No answer scores 0. */
export function f1(given: string | null, { answer, aliases }: Question): number {
  const said = wordsOf(given ?? "");
  const scores = [answer, ...aliases].map((accepted) => {
    const left = wordsOf(accepted);
    const size = said.length + left.length;
    const common = said.filter((word) => left.includes(word) && left.splice(left.indexOf(word), 1)).length;
    return common === 0 ? 0 : (200 * common) / size;
  });
  return Math.max(...scores);
}
