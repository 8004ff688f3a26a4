/** Scores the findings of `sense` on NAB, each at the time when the detector knew of it. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DETECTORS, type DetectorName, senseInputs } from "../writers/series/index.ts";
import { readRows } from "../writers/table/index.ts";
import { DATA_OPTION } from "./data.ts";
import { type Labels, normalised, sum, type Tally, tally } from "./nab-score.ts";
import { printTable } from "./report.ts";

interface LabelledFile extends Labels {
  name: string;
  path: string;
  times: number[];
  values: number[];
}

const PUBLISHED = ["windowedGaussian", "randomCutForest", "earthgeckoSkyline", "numenta"];

const { values: flags } = parseArgs({ options: DATA_OPTION });
const folder = join(flags.data, "nab");

async function readColumns(path: string, keys: string[]): Promise<string[][]> {
  const rows: string[][] = [];
  for await (const batch of readRows(path))
    rows.push(...batch.rows.map((row) => keys.map((key) => String(row.get(key)))));
  return rows;
}

function utc(text = ""): number {
  return Date.parse(`${text.slice(0, 19).replace(" ", "T")}Z`);
}

async function readFiles(): Promise<LabelledFile[]> {
  const labels = JSON.parse(await readFile(join(folder, "labels/combined_windows.json"), "utf8")) as Record<
    string,
    string[][]
  >;
  const files: LabelledFile[] = [];
  for (const name of Object.keys(labels).sort()) {
    const path = join(folder, "data", name);
    const rows = await readColumns(path, ["timestamp", "value"]);
    const times = rows.map(([time]) => utc(time));
    const windows = (labels[name] ?? []).map(
      ([from, to]) => [times.indexOf(utc(from)), times.indexOf(utc(to))] as const,
    );
    files.push({ name, path, times, values: rows.map(([, value]) => Number(value)), rows: rows.length, windows });
  }
  return files;
}

/** Where a file repeats a time or steps back, a finding counts at the last row that the detector can have seen. */
async function sensed(file: LabelledFile, detector: DetectorName): Promise<Tally> {
  const rows: number[] = [];
  for await (const { detectedAt } of senseInputs([file.path], { detector })) {
    rows.push(file.times.findLastIndex((time) => time <= detectedAt));
  }
  return tally(file, rows);
}

/**
 * NAB's windowed Gaussian baseline, to check the scorer against its published scores. Its window is 6,400 points and
 * moves 100 at a time. Its published threshold is a score of 1.0: to 12 digits, that is from 7.13 sigmas.
 */
function windowedGaussian({ values }: LabelledFile): number[] {
  const rows: number[] = [];
  let [count, mean, squares] = [0, 0, 0];
  const add = (value: number): void => {
    const step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  };
  values.forEach((value, row) => {
    if (row > 0 && Math.abs(value - mean) > 7.1305 * (Math.sqrt(squares / count) || 1e-6)) rows.push(row);
    if (row < 6400) add(value);
    else if ((row + 1) % 100 === 0) {
      [count, mean, squares] = [0, 0, 0];
      values.slice(row + 1 - 6400, row + 1).forEach(add);
    }
  });
  return rows;
}

async function published(detector: string, files: LabelledFile[]): Promise<Pick<Tally, "raw" | "windows">[]> {
  const rows = await readColumns(join(folder, `published-scores/${detector}_standard_scores.csv`), ["file", "score"]);
  return files.map(({ name, windows }) => ({
    raw: Number(rows.find(([file]) => file === name)?.[1]),
    windows: windows.length,
  }));
}

/** The files alternate between the halves in sorted order. Settings were tuned on the first half only. */
function rowOf(label: string, scores: Pick<Tally, "raw" | "windows">[], counts?: Tally): (string | number)[] {
  const parts = [scores.filter((_, i) => i % 2 === 0), scores.filter((_, i) => i % 2 === 1), scores];
  const cells = parts.map((part) =>
    normalised(sum(part.map((one) => ({ caught: 0, falseAlarms: 0, ...one })))).toFixed(1),
  );
  return [label, ...cells, counts?.caught ?? "", counts?.falseAlarms ?? ""];
}

const files = await readFiles();
const ours = new Map<string, Tally[]>();
for (const detector of DETECTORS) {
  const tallies: Tally[] = [];
  for (const file of files) tallies.push(await sensed(file, detector));
  ours.set(`\`${detector}\``, tallies);
}
const gaussian = files.map((file) => tally(file, windowedGaussian(file)));
ours.set(
  "No detections",
  files.map((file) => tally(file, [])),
);
ours.set(
  "The first row of each window",
  files.map((file) =>
    tally(
      file,
      file.windows.map(([first]) => first),
    ),
  ),
);
ours.set("windowedGaussian, run and scored here", gaussian);

const table = [...ours].map(([label, tallies]) => rowOf(label, tallies, sum(tallies)));
for (const detector of PUBLISHED) table.push(rowOf(`${detector}, published`, await published(detector, files)));
printTable(
  `NAB standard score, n = ${files.length} series with ${sum(gaussian).windows} windows`,
  ["Detector", "Tuning half", "Held-out half", "All", "Windows caught", "False alarms"],
  table,
);

const expected = await published("windowedGaussian", files);
const agreeing = gaussian.filter(({ raw }, i) => Math.abs(raw - (expected[i]?.raw ?? NaN)) < 1e-6).length;
console.log(
  `\nThe scorer gives windowedGaussian its published score, to 6 decimals, on ${agreeing} of ${files.length} series.`,
);
