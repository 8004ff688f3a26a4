/** A public set as a store of deferred notes. */
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { openMemory } from "../index.ts";
import type { Memory } from "../index.ts";
import { DATA_OPTION, paragraphsOf, questionsOf, spread } from "./data.ts";
import type { Question } from "./data.ts";
import { inTempFolder } from "./report.ts";

export const CORPUS_OPTIONS = {
  ...DATA_OPTION,
  model: { type: "string" },
  set: { type: "string", default: "xquad/en" },
  split: { type: "string", default: "dev" },
  /** The fewest questions. All questions on a paragraph are asked, since encoding it costs more than asking. */
  questions: { type: "string", default: "100" },
  /** A store of this set, to start from a copy of. It saves making the vectors again. */
  from: { type: "string" },
  /** Where to keep the store, with the blocks that this run makes. */
  keep: { type: "string" },
  verbose: { type: "boolean" },
} as const;

interface Corpus {
  data: string;
  set: string;
  split: string;
  questions: string;
  model?: string;
  from?: string;
  keep?: string;
}

export function sampleOf({ data, set, split, questions }: Corpus): Question[] {
  const all = questionsOf(data, set, split);
  const groups = [...new Set(all.map(({ support }) => support.join()))];
  for (let count = 1; ; count++) {
    const chosen = new Set(spread(groups, count));
    const sample = all.filter(({ support }) => chosen.has(support.join()));
    if (sample.length >= Math.min(all.length, Number(questions))) return sample;
  }
}

export function withCorpus<Result>(corpus: Corpus, work: (memory: Memory) => Promise<Result>): Promise<Result> {
  const { data, set, model, from, keep } = corpus;
  return inTempFolder(async (temporary) => {
    const path = keep ?? temporary;
    const kept = keep !== undefined && existsSync(keep);
    if (from && !kept) await cp(from, path, { recursive: true });
    const memory = await openMemory({ path, model });
    const notes = paragraphsOf(data, set).map(({ id, title, text }) => ({ ref: id, subject: title, text }));
    if (!from && !kept) await memory.add(notes, { defer: true });
    return work(memory).finally(() => memory.close());
  });
}
