/** Recall of the walk beside BM25, on the same notes and questions. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { route, Tagger } from "../routing/index.ts";
import { openStore } from "../store/index.ts";
import type { ContentId, NoteId, Store } from "../store/index.ts";
import { Bm25 } from "./bm25.ts";
import type { Language } from "./bm25.ts";

interface Paragraph {
  id: string;
  title?: string;
  text: string;
}

interface Question {
  question: string;
  support: string[];
  split?: string;
}

const SETS: { name: string; folder: string; language: Language; multiHop: boolean }[] = [
  { name: "HotpotQA", folder: "hotpotqa", language: "en", multiHop: true },
  { name: "2Wiki", folder: "2wiki", language: "en", multiHop: true },
  { name: "MuSiQue", folder: "musique", language: "en", multiHop: true },
  { name: "XQuAD en", folder: "xquad/en", language: "en", multiHop: false },
  { name: "XQuAD de", folder: "xquad/de", language: "de", multiHop: false },
  { name: "XQuAD zh", folder: "xquad/zh", language: "zh", multiHop: false },
];

/** XQuAD has no split, so its first questions serve for tuning. */
const XQUAD_TRAIN = 200;
const K = 5;
const BATCH = 1000;

const { values: options } = parseArgs({
  options: {
    data: { type: "string", default: "../shared/data" },
    split: { type: "string", default: "dev" },
  },
});

function readRows<Row>(folder: string, file: string): Row[] {
  const lines = readFileSync(join(options.data, folder, file), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line) as Row);
}

function fill(store: Store, tagger: Tagger, paragraphs: Paragraph[]): void {
  for (let from = 0; from < paragraphs.length; from += BATCH) {
    const drafts = paragraphs.slice(from, from + BATCH).map(({ id, title: subject, text }) => {
      const name = store.keys.name(id);
      return {
        meta: { kind: "note" as const, note: name as NoteId, content: name as ContentId, generation: 0, at: 0 },
        payload: { card: { text, subject, ref: id, sidecar: tagger.sidecar({ text, subject }) } },
      };
    });
    store.write(drafts);
  }
}

function percent(shares: number[]): string {
  return ((100 * shares.reduce((a, b) => a + b, 0)) / shares.length).toFixed(1);
}

/** Recall@5, and how often the first result is a supporting paragraph. */
function grade(questions: Question[], results: string[][]): [string, string] {
  const found = questions.map(
    ({ support }, i) => support.filter((id) => results[i]!.includes(id)).length / support.length,
  );
  const first = questions.map(({ support }, i) => Number(support.some((id) => id === results[i]![0])));
  return [percent(found), percent(first)];
}

function compare(name: string, language: Language, paragraphs: Paragraph[], inputs: Record<string, Question[]>): void {
  const folder = mkdtempSync(join(tmpdir(), "masread-bench-"));
  // Ties break by keyed ids, so a fixed secret makes the figures repeatable.
  const store = openStore(folder, { secret: new Uint8Array(32) });
  try {
    const tagger = new Tagger(store.keys);
    fill(store, tagger, paragraphs);
    const refs = new Map(paragraphs.map(({ id }) => [store.keys.name(id), id]));
    const bm25 = new Bm25(
      paragraphs.map(({ title = "", text }) => `${title} ${text}`),
      language,
    );
    for (const [input, questions] of Object.entries(inputs)) {
      const routes = questions.map(({ question }) => route(store.tagIndex(), tagger, question, K));
      const ours = grade(
        questions,
        routes.map(({ notes }) => notes.map(({ id }) => refs.get(id)!)),
      );
      const theirs = grade(
        questions,
        questions.map(({ question }) => bm25.search(question, K).map((i) => paragraphs[i]!.id)),
      );
      const chains = percent(routes.map(({ chain }) => Number(chain.length > 1)));
      console.log(`| ${[name, input, questions.length, ours[0], theirs[0], ours[1], theirs[1], chains].join(" | ")} |`);
    }
  } finally {
    store.close();
    rmSync(folder, { recursive: true });
  }
}

console.log(`Routing on the ${options.split} questions, in percent.\n`);
console.log("| Data | Input | n | Recall@5 | BM25 | First is right | BM25 | Chain of 2 or more |");
console.log("| --- | --- | --- | --- | --- | --- | --- | --- |");
for (const { name, folder, language, multiHop } of SETS) {
  const paragraphs = readRows<Paragraph>(folder, "corpus.jsonl");
  const questions = readRows<Question>(folder, "questions.jsonl").filter(
    ({ split }, i) => (split ?? (i < XQUAD_TRAIN ? "train" : "dev")) === options.split,
  );
  if (!multiHop) {
    compare(name, language, paragraphs, { "As published": questions });
    continue;
  }
  const lowered = questions.map((row) => ({ ...row, question: row.question.toLowerCase() }));
  compare(name, language, paragraphs, { "As published": questions, "Lower-case questions": lowered });
  compare(
    name,
    language,
    paragraphs.map(({ id, text }) => ({ id, text })),
    { "No titles": questions, "No titles, lower-case questions": lowered },
  );
}
