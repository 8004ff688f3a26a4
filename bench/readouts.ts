/**
 * Aggregate-then-reason questions on the access log, answered by the same model from three kinds of evidence: readouts
 * of sketches, readouts of exact counts, and as many raw records as its context holds.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import type { AskResult } from "../index.ts";
import { DEFAULT_MODEL, loadEngine } from "../model/index.ts";
import { DATA_OPTION, spread } from "./data.ts";
import { inTempFolder, mean, printTable } from "./report.ts";

/** A count is right within this share of the truth. For an intersection it is of half the union, about one day. */
const TOLERANCE = 0.05;

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string", default: DEFAULT_MODEL },
    /** The tokens of raw records. The default model's context has room for about 7,000. */
    raw: { type: "string", default: "7000" },
    verbose: { type: "boolean" },
  },
});

const log = join(options.data, "access-log", "access.log");
const visits = [...readFileSync(log, "utf8").matchAll(/^(\S+) \S+ \S+ \[(\d+)\/May/gm)].map(([, client, day]) => ({
  client: client!,
  day: Number(day),
}));
const days = [...new Set(visits.map(({ day }) => day))].sort((a, b) => a - b);
const clientsOn = (...some: number[]): Set<string> =>
  new Set(visits.filter(({ day }) => some.includes(day)).map(({ client }) => client));
const size = (...some: number[]): number => clientsOn(...some).size;
const pairs = days.flatMap((a) => days.filter((b) => b > a).map((b) => [a, b] as const));

interface Task {
  kind: string;
  question: string;
  /** The true figure of each sentence that is read out. */
  figures: number[];
  isRight: (answer: string) => boolean;
}

function counting(kind: string, question: string, truth: number, scale = truth): Task {
  const numbers = (answer: string): number[] =>
    (answer.replace(/\d+ May( \d{4})?|,/g, "").match(/\d+/g) ?? []).map(Number);
  return {
    kind,
    question,
    figures: [truth],
    isRight: (answer) => Math.abs(numbers(answer)[0]! - truth) <= TOLERANCE * scale,
  };
}

const deciding = (kind: string, question: string, truth: boolean, figures: number[]): Task => ({
  kind,
  question,
  figures,
  isRight: (answer) => (truth ? /^yes/i : /^no/i).test(answer),
});
const choosing = (kind: string, question: string, day: number, figures = [size(day)]): Task => ({
  kind,
  question,
  figures,
  isRight: (answer) => /\b(\d+) May/.exec(answer)?.[1] === String(day),
});
const compared = (a: number, b: number): number[] => [size(a), size(b), Math.abs(size(a) - size(b))];
const bySize = days.toSorted((a, b) => size(a) - size(b));

const tasks: Task[] = [
  counting("Count", "How many different clients were there in all?", size(...days)),
  ...days.map((day) => counting("Count", `How many different clients came on ${day} May?`, size(day))),
  choosing("Choose", "Which day had the most clients?", bySize.at(-1)!),
  choosing("Choose", "Which day had the fewest clients?", bySize[0]!),
  ...days.flatMap((day) =>
    [400, 600].map((limit) =>
      deciding("Threshold", `Were there more than ${limit} clients on ${day} May?`, size(day) > limit, [
        size(day),
        size(day),
      ]),
    ),
  ),
  ...pairs.flatMap(([a, b]) => [
    counting("Union", `How many different clients came on ${a} May or ${b} May?`, size(a, b)),
    counting(
      "Intersection",
      `How many clients came on both ${a} May and ${b} May?`,
      size(a) + size(b) - size(a, b),
      size(a, b) / 2,
    ),
    deciding("Compare", `Were there more clients on ${a} May than on ${b} May?`, size(a) > size(b), compared(a, b)),
    choosing("Choose", `Which had more clients, ${a} May or ${b} May?`, size(a) > size(b) ? a : b, compared(a, b)),
  ]),
];

const asked = await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  await memory.sketch(log, { stream: "clients", id: "ip", by: "time:day" });
  const results: AskResult[] = [];
  for (const { question } of tasks) results.push(await memory.ask(question));
  await memory.close();
  return results;
});

const engine = await loadEngine(options.model);
// Only the two fields that matter, from records spread over the whole log, and encoded once for all questions.
const lines = visits.map(({ day, client }) => `${day} May: client ${client}`);
const fitting = Math.floor(
  Number(options.raw) / mean(spread(lines, 200).map((line) => engine.measure(`${line}\n`).tokens)),
);
const raw = await engine.encode(spread(lines, fitting).join("\n"));

const outcomes: { kind: string; right: boolean[] }[] = [];
for (const [i, { kind, question, figures, isRight }] of tasks.entries()) {
  const { answer, readouts = [], trace } = asked[i]!;
  const exact = readouts.map(({ text, figure }, j) =>
    text.replace(new RegExp(`\\b${figure}\\b(?! May)`), String(figures[j])),
  );
  const answers = [
    answer ?? "",
    trace.steps[0]?.text ?? "",
    (await engine.answer({ text: exact.join("\n") }, question)).text,
    (await engine.answer({ blocks: [raw] }, question)).text,
  ];
  if (options.verbose) console.error(JSON.stringify([question, answers, answers.map(isRight)]));
  outcomes.push({ kind, right: answers.map(isRight) });
}
await engine.close();

const row = (name: string, some: typeof outcomes): (string | number)[] => [
  name,
  some.length,
  ...[0, 1, 2, 3].map((way) => mean(some.map(({ right }) => (right[way] ? 100 : 0))).toFixed(0)),
];
printTable(
  `Right answers in percent, ${options.model}; the raw records are ${fitting} of ${visits.length}`,
  ["Questions", "n", "ask", "The model on sketches", "On exact counts", "On raw records"],
  [...new Set(tasks.map(({ kind }) => kind))]
    .map((kind) =>
      row(
        kind,
        outcomes.filter((outcome) => outcome.kind === kind),
      ),
    )
    .concat([row("All", outcomes)]),
);
