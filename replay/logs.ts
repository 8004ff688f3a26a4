import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MasreadError } from "../errors.ts";
import { parseTime, readSeries } from "../writers/index.ts";
import type { Series } from "../writers/index.ts";
import type { Exercise, FileLog } from "./exercise.ts";
import { generateLog } from "./generate.ts";

/** A true anomaly. A writer finds it if a finding's peak lies in the window, with this value if one is given. */
export interface Truth {
  series: string;
  from: number;
  to: number;
  value?: number;
}

export interface Log {
  /** The file, and how `sense` is to read it. */
  source: Omit<FileLog, "anomalies">;
  series: Series[];
  truths: Truth[];
}

async function readLog({ anomalies, ...source }: FileLog): Promise<Log> {
  const series = await readSeries(source.file, source);
  const names = series.map(({ name }) => name);
  const truths = anomalies.map(
    ({ time, from = time!, to = time!, value, series: name = names.length === 1 ? names[0] : undefined }) => {
      if (name === undefined || !names.includes(name)) {
        throw new MasreadError(
          "INVALID_INPUT",
          `Give each anomaly of ${source.file} one of its series: ${names.join(", ")}.`,
        );
      }
      const zone = source.tz ?? "UTC";
      const order = source.dateOrder;
      const truth = {
        series: name,
        from: parseTime(from, { zone, order }),
        to: parseTime(to, { zone, order, end: true }),
        value,
      };
      const { points } = series[names.indexOf(name)]!;
      if (points.some((point) => point.time >= truth.from && point.time <= truth.to)) return truth;
      throw new MasreadError("INVALID_INPUT", `${source.file} has no point of "${name}" from ${from} to ${to}.`);
    },
  );
  return { source, series, truths };
}

/** Two series of one name could not be told apart by any question. */
function requireDistinct(logs: Log[]): void {
  const names = logs.flatMap(({ series }) => series.map(({ name }) => name));
  const twice = names.sort().find((name, i) => name === names[i + 1]);
  if (twice)
    throw new MasreadError("INVALID_INPUT", `Two logs have a series "${twice}". Give one of them a \`series\` name.`);
}

export async function readLogs({ logs }: Exercise): Promise<Log[]> {
  const read: Log[] = [];
  for (const log of logs) read.push(await readLog(log));
  return read;
}

/** Adds the generated logs, as files in `folder`, so that they take the same way in as a user's. */
export async function withGenerated(given: Log[], { seed, generate }: Exercise, folder: string): Promise<Log[]> {
  const logs = [...given];
  for (let i = 0; i < generate; i++) {
    const { series, points, anomaly } = generateLog(seed, i);
    const file = join(folder, `log-${i + 1}.csv`);
    await writeFile(
      file,
      `time,value\n${points.map(({ time, value }) => `${new Date(time).toISOString()},${value}\n`).join("")}`,
    );
    logs.push(
      await readLog({
        file,
        series,
        anomalies: [{ time: new Date(anomaly.time).toISOString(), value: anomaly.value }],
      }),
    );
  }
  requireDistinct(logs);
  return logs;
}
