/** The built-in anomaly exercise. */
import { parseArgs } from "node:util";
import { replay } from "../index.ts";
import { DATA_OPTION } from "./data.ts";
import { printTable } from "./report.ts";

const { values: options } = parseArgs({ options: { ...DATA_OPTION, model: { type: "string" } } });
const { model, stages, controls } = await replay(undefined, { model: options.model });
printTable(
  `The built-in exercise, ${model}`,
  ["Stage or control", "Count", "Of"],
  [
    ...Object.entries(stages).map(([stage, { passed, total }]) => [stage, passed, total]),
    ...Object.entries(controls).map(([control, { hits, total }]) => [control, hits, total]),
  ],
);
