/**
 * `ask` beside text RAG. Both use the same routes, prompt, drafts and warm model, and neither evaluates the prompt's
 * prefix. The ways take turns on each question, so that a drift in the machine's speed meets them alike.
 */
import { parseArgs } from "node:util";
import type { AskOptions, Memory } from "../index.ts";
import { CORPUS_OPTIONS, sampleOf, withCorpus } from "./corpus.ts";
import { f1, spread } from "./data.ts";
import type { Question } from "./data.ts";
import { mean, printTable, withError } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    ...CORPUS_OPTIONS,
    /** K:N runs text RAG over the top K on N of the questions. It is too slow to run on all. */
    text: { type: "string", multiple: true, default: ["1:100", "4:30"] },
  },
});

interface Outcome {
  score: number;
  seconds: number;
  /** The part of that which the model spent on the tokens of questions and answers. */
  floor: number;
  answered: boolean;
  /** Some block had to be made from its source. */
  encoded: boolean;
  /** The share of its sources that the set gives as evidence. */
  cited: number;
}

async function measure(memory: Memory, question: Question, how: AskOptions = {}): Promise<Outcome> {
  const started = performance.now();
  const { answer, sources, trace } = await memory.ask(question.question, how);
  const outcome = {
    score: f1(answer, question),
    seconds: (performance.now() - started - trace.loadMs) / 1000,
    floor: trace.steps.reduce((sum, { modelMs }) => sum + modelMs, 0) / 1000,
    answered: answer !== null,
    encoded: trace.blocks.some(({ from }) => from !== "disk"),
    cited: mean(sources.map(({ ref }) => (question.support.includes(ref!) ? 100 : 0))),
  };
  if (options.verbose) console.error(JSON.stringify({ ...outcome, ...how, question, answer, sources, trace }));
  return outcome;
}

const questions = sampleOf(options);
const masked: Outcome[] = [];
const baselines = options.text.map((spec) => {
  const [k, n] = spec.split(":").map(Number) as [number, number];
  return { k, sample: new Set(spread(questions, n)), rounds: [] as Record<"first" | "later" | "text", Outcome>[] };
});

await withCorpus(options, async (memory) => {
  for (const question of questions) {
    const first = await measure(memory, question);
    masked.push(first);
    const due = baselines.filter(({ sample }) => sample.has(question));
    const later = first.encoded && due.length > 0 ? await measure(memory, question) : first;
    for (const { k, rounds } of due)
      rounds.push({ first, later, text: await measure(memory, question, { read: "text", k }) });
  }
});

const answered = masked.filter((outcome) => outcome.answered);
printTable(
  `ask on ${options.set}, ${options.split}`,
  ["n", "F1", "No answer", "Sources that are evidence, %"],
  [
    [
      masked.length,
      withError(masked.map(({ score }) => score)),
      masked.length - answered.length,
      mean(answered.map(({ cited }) => cited)).toFixed(0),
    ],
  ],
);
printTable(
  "The same, beside text RAG on the same questions. A first read encodes its deferred notes",
  [
    "Text RAG over",
    "n",
    "F1, masked",
    "F1, text",
    "Difference",
    "Seconds, text",
    "Speed-up, first read",
    "later",
    "Later, over its floor",
  ],
  baselines
    .filter(({ rounds }) => rounds.length > 0)
    .map(({ k, rounds }) => {
      const of = (way: "first" | "later" | "text", figure: "score" | "seconds" | "floor"): number =>
        mean(rounds.map((round) => round[way][figure]));
      const gain = withError(rounds.map(({ first, text }) => first.score - text.score));
      const speedUps = (["first", "later"] as const).map(
        (way) => `${(of("text", "seconds") / of(way, "seconds")).toFixed(1)}x`,
      );
      return [
        `top ${k}`,
        rounds.length,
        of("first", "score").toFixed(1),
        of("text", "score").toFixed(1),
        gain,
        of("text", "seconds").toFixed(1),
        ...speedUps,
        `${(of("later", "seconds") / of("later", "floor")).toFixed(2)}x`,
      ];
    }),
);
