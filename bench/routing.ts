/** Recall of `recall` beside BM25, on the same notes and questions. */
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { Bm25 } from "./bm25.ts";
import type { Language } from "./bm25.ts";
import { DATA_OPTION, paragraphsOf, questionsOf } from "./data.ts";
import type { Paragraph, Question } from "./data.ts";
import { inTempFolder, mean, printTable } from "./report.ts";

const SETS: { name: string; folder: string; language: Language; multiHop: boolean }[] = [
  { name: "HotpotQA", folder: "hotpotqa", language: "en", multiHop: true },
  { name: "2Wiki", folder: "2wiki", language: "en", multiHop: true },
  { name: "MuSiQue", folder: "musique", language: "en", multiHop: true },
  { name: "XQuAD en", folder: "xquad/en", language: "en", multiHop: false },
  { name: "XQuAD de", folder: "xquad/de", language: "de", multiHop: false },
  { name: "XQuAD zh", folder: "xquad/zh", language: "zh", multiHop: false },
];

const K = 5;

const { values: options } = parseArgs({ options: { ...DATA_OPTION, split: { type: "string", default: "dev" } } });
const rows: (string | number)[][] = [];

/** Recall@5, and how often the first result is a supporting paragraph. */
function grade(questions: Question[], results: string[][]): [string, string] {
  const found = questions.map(
    ({ support }, i) => support.filter((id) => results[i]!.includes(id)).length / support.length,
  );
  const first = questions.map(({ support }, i) => Number(support.includes(results[i]![0]!)));
  return [(100 * mean(found)).toFixed(1), (100 * mean(first)).toFixed(1)];
}

function compare(
  name: string,
  language: Language,
  paragraphs: Paragraph[],
  inputs: Record<string, Question[]>,
): Promise<void> {
  return inTempFolder(async (path) => {
    const memory = await openMemory({ path });
    await memory.add(
      paragraphs.map(({ id, title, text }) => ({ ref: id, subject: title, text })),
      { defer: true },
    );
    const bm25 = new Bm25(
      paragraphs.map(({ title, text }) => `${title} ${text}`),
      language,
    );
    for (const [input, questions] of Object.entries(inputs)) {
      const recalled: string[][] = [];
      for (const { question } of questions)
        recalled.push((await memory.recall(question, { k: K })).notes.map(({ ref }) => ref!));
      const ours = grade(questions, recalled);
      const theirs = grade(
        questions,
        questions.map(({ question }) => bm25.search(question, K).map((i) => paragraphs[i]!.id)),
      );
      rows.push([name, input, questions.length, ours[0], theirs[0], ours[1], theirs[1]]);
    }
    await memory.close();
  });
}

for (const { name, folder, language, multiHop } of SETS) {
  const paragraphs = paragraphsOf(options.data, folder);
  const questions = questionsOf(options.data, folder, options.split);
  const lowered = questions.map((row) => ({ ...row, question: row.question.toLowerCase() }));
  await compare(name, language, paragraphs, { "As published": questions });
  const untitled = paragraphs.map((paragraph) => ({ ...paragraph, title: "" }));
  if (multiHop) await compare(name, language, untitled, { "No titles, lower-case questions": lowered });
}
printTable(
  `Routing on the ${options.split} questions, in percent`,
  ["Data", "Input", "n", "Recall@5", "BM25", "First is right", "BM25"],
  rows,
);
