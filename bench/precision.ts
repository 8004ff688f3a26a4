/** What each precision of stored blocks costs in accuracy. It decides a setting, so it runs on the tuning questions. */
import { parseArgs } from "node:util";
import { DEFAULT_MODEL, loadEngine, noteText, packBlock } from "../model/index.ts";
import type { Precision } from "../model/index.ts";
import { DATA_OPTION, f1, paragraphsOf, questionsOf, spread } from "./data.ts";
import { mean, printTable, withError } from "./report.ts";

const PRECISIONS: Precision[] = [
  { keyBits: 8, valueBits: 8 },
  { keyBits: 8, valueBits: 4 },
  { keyBits: 4, valueBits: 4 },
];

const { values: options } = parseArgs({
  options: { ...DATA_OPTION, model: { type: "string", default: DEFAULT_MODEL }, n: { type: "string", default: "66" } },
});
const questions = spread(questionsOf(options.data, "xquad/en", "train"), Number(options.n));
const engine = await loadEngine(options.model);
const runs = PRECISIONS.map((precision) => ({ precision, bytes: 0, answers: [] as string[], scores: [] as number[] }));

for (const { id, title: subject, text } of paragraphsOf(options.data, "xquad/en")) {
  const asked = questions.filter(({ support }) => support[0] === id);
  if (asked.length === 0) continue;
  const cells = await engine.cells(noteText({ subject, text }));
  for (const run of runs) {
    const block = packBlock(cells, run.precision);
    run.bytes = block.length / cells.count;
    for (const question of asked) {
      const { text: answer } = await engine.answer({ blocks: [block] }, question.question);
      run.answers.push(answer);
      run.scores.push(f1(answer, question));
    }
  }
}
await engine.close();

const finest = runs[0]!;
printTable(
  `Block precision: ${options.model}, XQuAD en train, the right paragraph, n = ${questions.length}`,
  ["Key bits", "Value bits", "kB a token", "F1", "F1 beside 8 and 8", "Same answer"],
  runs.map(({ precision, bytes, answers, scores }) => [
    precision.keyBits,
    precision.valueBits,
    (bytes / 1000).toFixed(0),
    mean(scores).toFixed(1),
    withError(scores.map((score, i) => score - finest.scores[i]!)),
    `${mean(answers.map((answer, i) => (answer === finest.answers[i] ? 100 : 0))).toFixed(0)}%`,
  ]),
);
