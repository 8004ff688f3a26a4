/** bAbI's stories of who is where. Each sentence is a plain note, added in order, and each story has a scope. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { DATA_OPTION } from "./data.ts";
import { inTempFolder, printTable } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string" },
    task: { type: "string", multiple: true, default: ["1", "2"] },
    /** The files have no split. `train` takes stories from the start, and `dev` from the end. */
    split: { type: "string", default: "dev" },
    questions: { type: "string", default: "100" },
    verbose: { type: "boolean" },
  },
});

function storiesOf(task: string): string[][] {
  const folder = join(options.data, "babi");
  const file = readdirSync(folder).find((name) => name.startsWith(`qa${task}_`))!;
  const stories = readFileSync(join(folder, file), "utf8")
    .trim()
    .split(/\n(?=1 )/);
  const lines = stories.map((story) => story.split("\n").map((line) => line.replace(/^\d+ /, "")));
  return options.split === "dev" ? lines.toReversed() : lines;
}

const rows: (string | number)[][] = [];
await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  for (const task of options.task) {
    const counts = { asked: 0, right: 0, unanswered: 0 };
    for (const [i, story] of storiesOf(task).entries()) {
      if (counts.asked >= Number(options.questions)) break;
      const scope = `${task}-${i}`;
      for (const [text, expected] of story.map((line) => line.split("\t") as [string, string?])) {
        if (!expected) {
          await memory.add(text, { scope, defer: true });
          continue;
        }
        const { answer, trace } = await memory.ask(text, { scope });
        if (options.verbose) console.error(JSON.stringify({ text, expected, answer, trace }));
        counts.asked++;
        counts.right += Number(answer?.toLowerCase().includes(expected) ?? false);
        counts.unanswered += Number(answer === null);
      }
    }
    rows.push([task, counts.asked, ((100 * counts.right) / counts.asked).toFixed(0), counts.unanswered]);
  }
  await memory.close();
});
printTable(`bAbI, ${options.split}`, ["Task", "n", "Names the place, %", "No answer"], rows);
