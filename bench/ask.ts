/**
 * `ask` beside text RAG. Both use the same routes, prompt and warm model, and neither evaluates the prompt's prefix.
 * The ways take turns on each question, so that a drift in the machine's speed meets them alike.
 */
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import type { AskOptions, Memory } from "../index.ts";
import { DATA_OPTION, f1, paragraphsOf, questionsOf, spread } from "./data.ts";
import type { Question } from "./data.ts";
import { inTempFolder, mean, printTable, timed, withError } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string" },
    set: { type: "string", default: "xquad/en" },
    split: { type: "string", default: "dev" },
    /** Paragraphs whose questions are all asked. Encoding a paragraph costs more than asking about it. */
    paragraphs: { type: "string", default: "40" },
    /** K:N runs text RAG over the top K on N of the questions. It is too slow to run on all. */
    text: { type: "string", multiple: true, default: ["1:100", "4:30"] },
    verbose: { type: "boolean" },
  },
});

interface Outcome {
  score: number;
  ms: number;
  answered: boolean;
}

/** A first read encodes its blocks. The one that is timed finds them stored. */
async function measure(memory: Memory, question: Question, how: AskOptions): Promise<Outcome> {
  const { result, ms } = await timed(() => memory.ask(question.question, how));
  const { answer, trace } = result;
  if (trace.blocks.some(({ from }) => from !== "disk")) return measure(memory, question, how);
  if (options.verbose) {
    const steps = trace.steps.map(
      ({ stage, text, confidence }) => `${stage} ${text.slice(0, 60)} ${confidence?.toFixed(2)}`,
    );
    console.error(
      JSON.stringify([
        trace.read,
        how.k,
        question.question,
        question.answer,
        answer,
        Math.round(ms),
        trace.reason,
        steps,
      ]),
    );
  }
  return { score: f1(answer, question), ms, answered: answer !== null };
}

const all = questionsOf(options.data, options.set, options.split);
const chosen = new Set(spread([...new Set(all.map(({ support }) => support.join()))], Number(options.paragraphs)));
const questions = all.filter(({ support }) => chosen.has(support.join()));
const masked: Outcome[] = [];
const baselines = options.text.map((spec) => {
  const [k, n] = spec.split(":").map(Number) as [number, number];
  return { k, sample: new Set(spread(questions, n)), pairs: [] as { ours: Outcome; text: Outcome }[] };
});

await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  const notes = paragraphsOf(options.data, options.set).map(({ id, title, text }) => ({
    ref: id,
    subject: title,
    text,
  }));
  await memory.add(notes, { defer: true });
  await memory.ask(questions[0]!.question);
  for (const question of questions) {
    const ours = await measure(memory, question, {});
    masked.push(ours);
    for (const { k, sample, pairs } of baselines) {
      if (sample.has(question)) pairs.push({ ours, text: await measure(memory, question, { read: "text", k }) });
    }
  }
  await memory.close();
});

const seconds = (outcomes: Outcome[]): number => mean(outcomes.map(({ ms }) => ms)) / 1000;
const score = (outcomes: Outcome[]): string => mean(outcomes.map((outcome) => outcome.score)).toFixed(1);
const unanswered = masked.filter(({ answered }) => !answered).length;
printTable(
  `ask on ${options.set}, ${options.split}`,
  ["n", "F1", "No answer", "Seconds"],
  [[masked.length, withError(masked.map((outcome) => outcome.score)), unanswered, seconds(masked).toFixed(2)]],
);
printTable(
  "The same, beside text RAG on the same questions",
  ["Text RAG over", "n", "F1, masked", "F1, text", "Difference", "Seconds, masked", "Seconds, text", "Speed-up"],
  baselines
    .filter(({ pairs }) => pairs.length > 0)
    .map(({ k, pairs }) => {
      const [ours, text] = [pairs.map((pair) => pair.ours), pairs.map((pair) => pair.text)];
      const gain = withError(pairs.map((pair) => pair.ours.score - pair.text.score));
      const times = [
        seconds(ours).toFixed(2),
        seconds(text).toFixed(2),
        `${(seconds(text) / seconds(ours)).toFixed(1)}x`,
      ];
      return [`top ${k}`, pairs.length, score(ours), score(text), gain, ...times];
    }),
);
