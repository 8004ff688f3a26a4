/** Time and memory of `sense` on a CSV file and on one a tenth as long, each in a process of its own. */
import { execFileSync } from "node:child_process";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DETECTORS, senseInputs } from "../writers/series/index.ts";
import { readRows } from "../writers/table/index.ts";
import { DATA_OPTION } from "./data.ts";
import { inTempFolder, printTable } from "./report.ts";

interface Run {
  seconds: number;
  megabytes: number;
  findings: number;
}

/** The baseline: the table's rows, with nothing done to them. */
const ROWS_ONLY = "rows only";
const SPIKE_EVERY = 100_000;
const CHUNK = 10_000;

const { values: flags } = parseArgs({
  options: {
    ...DATA_OPTION,
    points: { type: "string", default: "10000000" },
    file: { type: "string" },
    task: { type: "string" },
  },
});

/** A point every ten seconds: a daily wave, noise with a sigma of 1, and now and then a spike. */
function* csvOf(points: number): Generator<string> {
  let seed = 1;
  const uniform = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
  yield "timestamp,value\n";
  for (let from = 0; from < points; from += CHUNK) {
    const lines: string[] = [];
    for (let i = from; i < Math.min(points, from + CHUNK); i++) {
      const noise = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
      const spike = i % SPIKE_EVERY === SPIKE_EVERY / 2 ? 60 : 0;
      const time = new Date(Date.UTC(2020, 0) + i * 10_000).toISOString();
      const value = 50 + 5 * Math.sin((2 * Math.PI * i) / 8640) + noise + spike;
      lines.push(`${time.slice(0, 10)} ${time.slice(11, 19)},${value.toFixed(2)}\n`);
    }
    yield lines.join("");
  }
}

async function measure(file: string, task: string | undefined): Promise<Run> {
  const started = performance.now();
  const detector = DETECTORS.find((name) => name === task);
  let findings = 0;
  if (detector) for await (const _ of senseInputs([file], { detector })) findings++;
  else for await (const _ of readRows(file));
  return { seconds: (performance.now() - started) / 1000, megabytes: process.resourceUsage().maxRSS / 1024, findings };
}

function measureApart(file: string, task: string): Run {
  const args = [fileURLToPath(import.meta.url), "--file", file, "--task", task];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" })) as Run;
}

async function compare(points: number, folder: string): Promise<void> {
  const sizes = [points / 10, points];
  const fileOf = (size: number): string => join(folder, `${size}.csv`);
  for (const size of sizes) await pipeline(csvOf(size), createWriteStream(fileOf(size)));
  const rows = [ROWS_ONLY, ...DETECTORS].flatMap((task) =>
    sizes
      .map((size) => ({ size, ...measureApart(fileOf(size), task) }))
      .map(({ size, seconds, megabytes, findings }, _, [tenth]) => [
        task,
        size.toLocaleString("en"),
        `${seconds.toFixed(1)} (${(seconds / tenth!.seconds).toFixed(1)}x)`,
        `${megabytes.toFixed(0)} (${(megabytes / tenth!.megabytes).toFixed(2)}x)`,
        task === ROWS_ONLY ? "" : `${findings} / ${Math.round(size / SPIKE_EVERY)}`,
      ]),
  );
  printTable("Sensing one CSV file", ["Task", "Points (n)", "Seconds", "Peak MB", "Findings / spikes"], rows);
}

if (flags.file) console.log(JSON.stringify(await measure(flags.file, flags.task)));
else await inTempFolder((folder) => compare(Number(flags.points), folder));
