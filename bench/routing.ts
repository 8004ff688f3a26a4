/** `recall` beside itself without vectors, and beside BM25, on the same notes and questions. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { loadEmbedder } from "../model/index.ts";
import { route, Tagger } from "../routing/index.ts";
import { openStore } from "../store/index.ts";
import { Bm25 } from "./bm25.ts";
import type { Language } from "./bm25.ts";
import { CHAT_NOTES, chatQuestions, unrelatedQuestions } from "./chat.ts";
import { DATA_OPTION, paragraphsOf, questionsOf } from "./data.ts";
import type { Paragraph, Question } from "./data.ts";
import { inTempFolder, mean, printTable } from "./report.ts";

const SETS: { name: string; folder: string; language: Language; multiHop?: boolean }[] = [
  { name: "HotpotQA", folder: "hotpotqa", language: "en", multiHop: true },
  { name: "2Wiki", folder: "2wiki", language: "en", multiHop: true },
  { name: "MuSiQue", folder: "musique", language: "en", multiHop: true },
  { name: "XQuAD en", folder: "xquad/en", language: "en" },
  { name: "XQuAD de", folder: "xquad/de", language: "de" },
  { name: "XQuAD zh", folder: "xquad/zh", language: "zh" },
  { name: "Chat", folder: "chat", language: "en" },
];

const K = 5;

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    split: { type: "string", default: "dev" },
    set: { type: "string", multiple: true, default: SETS.map(({ folder }) => folder) },
    /** A folder in which the stores are kept for the next run, since embedding them takes most of the time. */
    stores: { type: "string" },
  },
});

/** The refs of the notes that a question gave. */
interface Found {
  notes: string[];
  chain: string[];
}
type Search = (question: string) => Promise<Found>;

const recalls: (string | number)[][] = [];
const refusals: (string | number)[][] = [];
const percent = (values: (number | boolean)[]): string => (100 * mean(values.map(Number))).toFixed(1);

async function grade(questions: Question[], search: Search): Promise<Record<"recall" | "first" | "chain", string>> {
  const marks: { recall: number; first: boolean; chain: boolean }[] = [];
  for (const { question, support } of questions) {
    const { notes, chain } = await search(question);
    marks.push({
      recall: support.filter((id) => notes.includes(id)).length / support.length,
      first: support.includes(notes[0]!),
      chain: chain.length === support.length && support.every((id) => chain.includes(id)),
    });
  }
  const share = (name: keyof (typeof marks)[number]): string => percent(marks.map((mark) => mark[name]));
  return { recall: share("recall"), first: share("first"), chain: share("chain") };
}

async function compare(
  name: string,
  path: string,
  language: Language,
  paragraphs: Paragraph[],
  questions: Question[],
  unrelated: string[] = [],
): Promise<void> {
  const memory = await openMemory({ path });
  const notes = paragraphs.map(({ id, title, text }) => ({ ref: id, subject: title, text }));
  if ((await memory.status()).notes < notes.length) await memory.add(notes, { defer: true });
  await memory.close();

  const [store, embedder] = [openStore(path), await loadEmbedder()];
  const tagger = new Tagger(store.keys);
  const routed =
    (meaning: boolean): Search =>
    async (question) => {
      const found = route(store.tagIndex(), tagger, question, K, meaning ? await embedder.embed(question) : undefined);
      const refsOf = (some: typeof found.notes): string[] => some.map(({ id }) => store.notes.live(id)!.card.ref!);
      return { notes: refsOf(found.notes), chain: refsOf(found.chain) };
    };
  const bm25 = new Bm25(
    paragraphs.map(({ title, text }) => `${title} ${text}`),
    language,
  );
  const baseline: Search = async (question) => ({
    notes: bm25.search(question, K).map((i) => paragraphs[i]!.id),
    chain: [],
  });

  const [ours, words, theirs] = [
    await grade(questions, routed(true)),
    await grade(questions, routed(false)),
    await grade(questions, baseline),
  ];
  recalls.push([
    name,
    questions.length,
    ours.recall,
    words.recall,
    theirs.recall,
    ours.first,
    theirs.first,
    ours.chain,
    words.chain,
  ]);
  if (unrelated.length > 0) {
    const empty = async (search: Search): Promise<string> =>
      percent(await Promise.all(unrelated.map(async (question) => (await search(question)).notes.length === 0)));
    refusals.push([
      name,
      unrelated.length,
      await empty(routed(true)),
      await empty(routed(false)),
      await empty(baseline),
    ]);
  }
  store.close();
}

await inTempFolder(async (temporary) => {
  for (const { name, folder, language, multiHop } of SETS.filter((set) => options.set.includes(set.folder))) {
    const path = join(options.stores ?? temporary, folder.replace("/", "-"));
    if (folder === "chat") {
      await compare(name, path, language, CHAT_NOTES, chatQuestions(options.split), unrelatedQuestions(options.split));
      continue;
    }
    const paragraphs = paragraphsOf(options.data, folder);
    const questions = questionsOf(options.data, folder, options.split);
    await compare(name, path, language, paragraphs, questions);
    if (!multiHop) continue;
    const untitled = paragraphs.map((paragraph) => ({ ...paragraph, title: "" }));
    const lowered = questions.map((row) => ({ ...row, question: row.question.toLowerCase() }));
    await compare(`${name}, bare`, `${path}-bare`, language, untitled, lowered);
  }
});
printTable(
  `Routing on the ${options.split} questions, in percent. "Bare" has no titles, and questions in lower case`,
  ["Data", "n", "Recall@5", "Words alone", "BM25", "First is right", "BM25", "Chain is exact", "Words alone"],
  recalls,
);
if (refusals.length > 0)
  printTable(
    "Unrelated questions that find nothing, in percent",
    ["Data", "n", "masread", "Words alone", "BM25"],
    refusals,
  );
