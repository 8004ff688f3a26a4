/** `recall` and a masked read as the store grows. The notes are the sentences of the three multi-hop corpora. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import type { Memory, NoteInput } from "../index.ts";
import { DATA_OPTION, paragraphsOf, questionsOf, spread } from "./data.ts";
import { inTempFolder, mean, median, printTable, timed } from "./report.ts";

const SETS = ["hotpotqa", "2wiki", "musique"];
const [FEW, SOME, MANY] = [100, 10_000, 100_000];

const { values: options } = parseArgs({
  options: { ...DATA_OPTION, model: { type: "string" }, recall: { type: "string" } },
});

/** Runs in a process of its own, so that its peak memory is that of `recall` alone. */
async function measureRecall(path: string): Promise<void> {
  const questions = SETS.flatMap((set) => spread(questionsOf(options.data, set, "dev"), 100));
  const memory = await openMemory({ path });
  const times: number[] = [];
  for (const { question } of questions) times.push((await timed(() => memory.recall(question))).ms);
  console.log(JSON.stringify({ n: times.length, ms: mean(times), megabytes: process.resourceUsage().maxRSS / 1000 }));
}

/** There are fewer sentences than the largest store has notes, so some occur twice, under different refs. */
function sentences(): NoteInput[] {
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

async function measureAll(folder: string): Promise<void> {
  const notes = sentences();
  const memories: Memory[] = [];
  const recalls: { row: (string | number)[]; ms: number }[] = [];
  for (const size of [FEW, SOME, MANY]) {
    const memory = await openMemory({ path: join(folder, String(size)), model: options.model });
    memories.push(memory);
    const adding = await timed(() => memory.add(spread(notes, size), { defer: true }));
    if (size === FEW) continue;
    const child = [process.argv[1]!, "--data", options.data, "--recall", memory.path];
    const { n, ms, megabytes } = JSON.parse(execFileSync(process.execPath, child).toString()) as Record<string, number>;
    const built = [((1000 * size) / adding.ms).toFixed(0), ((await memory.status()).disk.database / 1e6).toFixed(0)];
    recalls.push({ row: [size, ...built, n!, megabytes!.toFixed(0), ms!.toFixed(1)], ms: ms! });
  }
  printTable(
    "recall",
    ["Notes", "Added a second", "Database, MB", "n", "Peak memory, MB", "Mean ms", "Ratio"],
    recalls.map(({ row, ms }) => [...row, (ms / recalls[0]!.ms).toFixed(2)]),
  );
  const reads = await measureReads([memories[0]!, memories[2]!]);
  printTable("A masked read", ["Notes", "n", "Read, median ms", "Ratio", "Whole ask, median ms", "Ratio"], reads);
  for (const memory of memories) await memory.close();
}

await (options.recall ? measureRecall(options.recall) : inTempFolder(measureAll));
