/** `recall` and a masked read as the store grows. The notes are the sentences of the three multi-hop corpora. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import type { Memory } from "../index.ts";
import { loadEmbedder } from "../model/index.ts";
import { Tagger } from "../routing/index.ts";
import { openStore } from "../store/index.ts";
import { passagesOf, writeNotes } from "../writers/index.ts";
import type { NewNote } from "../writers/index.ts";
import { DATA_OPTION, paragraphsOf, questionsOf, spread } from "./data.ts";
import { buildFts, openFts } from "./fts.ts";
import { inTempFolder, mean, median, printTable } from "./report.ts";

const SETS = ["hotpotqa", "2wiki", "musique"];
const [FEW, SOME, MANY] = [100, 10_000, 100_000];

/** Embedding every note would take half an hour, and which vector a note has does not change the time of a search. */
const EMBEDDED = 500;

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string" },
    "no-reads": { type: "boolean" },
    /** For the child process: the store to ask, and whether by meaning too. */
    recall: { type: "string" },
    meaning: { type: "boolean" },
  },
});

type Recalls = Record<"n" | "first" | "ms" | "fts" | "megabytes", number>;

/** Runs in a process of its own, for its peak memory and its cold start. FTS5 takes turns with it on each question. */
async function measureRecall(path: string): Promise<void> {
  const questions = SETS.flatMap((set) => spread(questionsOf(options.data, set, "dev"), 100));
  const memory = await openMemory({ path, meaning: options.meaning ?? false });
  const search = openFts(`${path}.fts`);
  const first = await cpuTimed(() => memory.recall("Which river flows through the capital?"));
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (const { question } of questions) {
    ours.push(await cpuTimed(() => memory.recall(question)));
    theirs.push(await cpuTimed(async () => search(question)));
  }
  const megabytes = process.resourceUsage().maxRSS / 1000;
  console.log(
    JSON.stringify({ n: ours.length, first, ms: mean(ours), fts: mean(theirs), megabytes } satisfies Recalls),
  );
}

/** The milliseconds of processor time that `work` takes, in all threads. */
async function cpuTimed(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** There are fewer sentences than the largest store has notes, so some occur twice, under different refs. */
function sentences(): NewNote[] {
  const all = SETS.flatMap((set) => paragraphsOf(options.data, set)).flatMap(({ title: subject, text }) =>
    text.split(/(?<=\p{Ll}[.!?]) +/u).flatMap((sentence) => (sentence.trim() ? [{ subject, text: sentence }] : [])),
  );
  return Array.from({ length: MANY }, (_, i) => ({ ...all[i % all.length]!, ref: String(i) }));
}

const PROBES = ["Quillon", "Vantor", "Esmere", "Drovik", "Halcyx"].map((name, i) => ({
  note: `The ${name} database listens on port ${6417 + 613 * i}.`,
  question: `Which port does the ${name} database listen on?`,
}));

async function measureReads(memories: Memory[]): Promise<(string | number)[][]> {
  const runs = memories.map((memory) => ({ memory, reads: [] as number[], asks: [] as number[] }));
  for (const memory of memories)
    await memory.add(
      PROBES.map(({ note }) => note),
      { encode: true },
    );
  for (const { question } of [...PROBES, ...PROBES, ...PROBES]) {
    for (const { memory, reads, asks } of runs) {
      const { trace } = await memory.ask(question);
      reads.push(trace.blocks[0]!.ms + trace.steps[0]!.ms);
      asks.push(trace.ms);
    }
  }
  const beside = (values: number[], first: number[]): string[] => [
    median(values).toFixed(0),
    (median(values) / median(first)).toFixed(2),
  ];
  return runs.map(({ reads, asks }, i) => [
    [FEW, MANY][i]!,
    reads.length,
    ...beside(reads, runs[0]!.reads),
    ...beside(asks, runs[0]!.asks),
  ]);
}

async function fill(path: string, notes: NewNote[], vectors: Int8Array[]): Promise<void> {
  const store = openStore(path, {});
  let next = 0;
  const embed = async (texts: string[]): Promise<Int8Array[]> => texts.map(() => vectors[next++ % vectors.length]!);
  await writeNotes(notes.flatMap(passagesOf), {
    store,
    tagger: new Tagger(store.keys),
    embed,
    engine: () => Promise.reject(new Error("The blocks are deferred.")),
    onNote: () => {},
  });
  store.close();
}

async function measureAll(folder: string): Promise<void> {
  const notes = sentences();
  const embedder = await loadEmbedder();
  const vectors: Int8Array[] = [];
  const sample = spread(notes, EMBEDDED).map(({ text }) => text);
  const embedding = await cpuTimed(async () => vectors.push(...(await embedder.vectors(sample))));
  const memories: Memory[] = [];
  const built: (string | number)[][] = [];
  const recalls: (string | number)[][] = [];
  for (const size of [FEW, SOME, MANY]) {
    const path = join(folder, String(size));
    const writing = await cpuTimed(() => fill(path, spread(notes, size), vectors));
    const memory = await openMemory({ path, model: options.model });
    memories.push(memory);
    if (size === FEW) continue;
    const rates = [size / writing, EMBEDDED / embedding].map((rate) => (1000 * rate).toFixed(0));
    built.push([size, ...rates, ((await memory.status()).disk.database / 1e6).toFixed(0)]);
    buildFts(`${path}.fts`, spread(notes, size));
    for (const flags of [[], ["--meaning"]]) {
      const child = [process.argv[1]!, "--data", options.data, "--recall", path, ...flags];
      const { n, first, ms, fts, megabytes } = JSON.parse(execFileSync(process.execPath, child).toString()) as Recalls;
      const times = [first.toFixed(0), ms.toFixed(1), fts.toFixed(1), (ms / fts).toFixed(2)];
      recalls.push([size, flags.length > 0 ? "Words and meaning" : "Words", n, ...times, megabytes.toFixed(0)]);
    }
  }
  printTable("Writing, in processor time", ["Notes", "Stored a second", "Embedded a second", "Database, MB"], built);
  printTable(
    "recall, in processor time",
    ["Notes", "Routed by", "n", "First, ms", "Mean ms", "FTS5", "Ratio", "Peak memory, MB"],
    recalls,
  );
  if (!options["no-reads"]) {
    const reads = await measureReads([memories[0]!, memories[2]!]);
    printTable("A masked read", ["Notes", "n", "Read, median ms", "Ratio", "Whole ask, median ms", "Ratio"], reads);
  }
  for (const memory of memories) await memory.close();
}

await (options.recall ? measureRecall(options.recall) : inTempFolder(measureAll));
