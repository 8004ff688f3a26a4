/** The paper's experiments: five shapes of store, rising contamination, four reads and two models. */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { ReadMode } from "../index.ts";
import { plotTrials } from "./paper/plot.ts";
import { runTrials, runWrongMask, STAGES } from "./paper/run.ts";
import type { Plan, Trial } from "./paper/run.ts";
import { SHAPES } from "./paper/stories.ts";
import type { Shape } from "./paper/stories.ts";
import { printTable } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    model: { type: "string", multiple: true, default: ["smollm2-135m", "smollm2-1.7b"] },
    shape: { type: "string", multiple: true, default: Object.keys(SHAPES) },
    level: { type: "string", multiple: true, default: ["0", "10", "100"] },
    /** MODE:N asks N questions of each shape, at each level. */
    read: { type: "string", multiple: true, default: ["masked:25", "restate:10", "colocated:10"] },
    "wrong-mask": { type: "string", default: "10" },
    /** `train` draws other stories. */
    split: { type: "string", default: "dev" },
    /** A file of JSON lines that keeps the trials, so that runs with other settings add up to one table and plot. */
    trials: { type: "string" },
    /** An SVG file to write. */
    plot: { type: "string" },
    verbose: { type: "boolean" },
  },
});

const shapes = options.shape as Shape[];
const levels = options.level.map(Number);
const reads = options.read.map((spec): [ReadMode, number] => [
  spec.split(":")[0] as ReadMode,
  Number(spec.split(":")[1]),
]);
const trials: Trial[] = [];
const wrongMask: (string | number)[][] = [];

if (options.trials) {
  const lines = readFileSync(options.trials, { encoding: "utf8", flag: "a+" }).split("\n");
  trials.push(...lines.filter(Boolean).map((line) => JSON.parse(line) as Trial));
}

const onTrial: Plan["onTrial"] = (trial, story, { answer, trace }) => {
  trials.push(trial);
  if (options.trials) appendFileSync(options.trials, `${JSON.stringify(trial)}\n`);
  if (options.verbose) console.error(JSON.stringify({ ...trial, story, answer, trace }));
};

for (const model of options.model) {
  const plan = { model, shapes, levels, reads, onTrial, seed: options.split === "train" ? 1234 : 9012 };
  await runTrials(plan);
  wrongMask.push([model, ...Object.values(await runWrongMask(plan, Number(options["wrong-mask"])))]);
}

const keyOf = ({ model, read, level }: Trial): string => `${model} ${read} ${String(level).padStart(3)}`;
const rows = [...new Set(trials.map(keyOf))].toSorted().map((key) => {
  const some = trials.filter((trial) => keyOf(trial) === key);
  const right = Object.keys(SHAPES).map((shape) => {
    const shaped = some.filter((trial) => trial.shape === shape);
    return `${shaped.filter(({ missed }) => !missed).length} of ${shaped.length}`;
  });
  const misses = STAGES.map((stage) => some.filter(({ missed }) => missed === stage).length);
  return [...key.split(/ +/), ...right, misses.join(", ")];
});
printTable(
  "Right answers",
  ["Model", "Read", "Contamination", ...Object.keys(SHAPES), `Misses: ${STAGES.join(", ")}`],
  rows,
);
printTable("Under the wrong mask", ["Model", "n", "The wrong note's value", "The right value"], wrongMask);
if (options.plot) writeFileSync(options.plot, plotTrials(trials));
