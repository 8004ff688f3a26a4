/** The questions of `ask`, put to a store that has forgotten their evidence. `ask` counts the other kind of error. */
import { parseArgs } from "node:util";
import { CORPUS_OPTIONS, sampleOf, withCorpus } from "./corpus.ts";
import { f1 } from "./data.ts";
import { printTable } from "./report.ts";

const { values: options } = parseArgs({ options: CORPUS_OPTIONS });
const questions = sampleOf(options);
const evidence = new Set(questions.flatMap(({ support }) => support));
const counts = { unread: 0, read: 0, right: 0, wrong: 0 };

await withCorpus(options, async (memory) => {
  const { notes } = await memory.list({ limit: (await memory.status()).notes });
  await memory.forget(notes.filter(({ ref }) => evidence.has(ref!)).map(({ id }) => id));
  for (const question of questions) {
    const { answer, trace } = await memory.ask(question.question);
    if (options.verbose) console.error(JSON.stringify({ question, answer, trace }));
    if (answer === null) counts[trace.steps.length === 0 ? "unread" : "read"]++;
    else counts[f1(answer, question) >= 50 ? "right" : "wrong"]++;
  }
});

printTable(
  `ask on ${options.set}, ${options.split}, without the evidence`,
  ["n", "Abstains, %", "Before reading", "After reading", "Right from other notes", "Wrong"],
  [[questions.length, ((100 * (counts.unread + counts.read)) / questions.length).toFixed(0), ...Object.values(counts)]],
);
