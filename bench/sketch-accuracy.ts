/** How close sketches come to exact counts and overlaps, and how often their 95% intervals hold the truth. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Estimate, overlap, type Readout, Sketch } from "../sketch/index.ts";
import { sketchInputs } from "../writers/logs/index.ts";
import { DATA_OPTION } from "./data.ts";
import { mean, printTable } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    trials: { type: "string", default: "100" },
    largest: { type: "string", default: "10000000" },
  },
});
const trials = Array.from({ length: Number(options.trials) }, (_, trial) => trial);
const SIZES = [10, 100, 256, 257, 500, 1000, 2000, 5000, 1e4, 1e5, 1e6, 1e7].filter(
  (n) => n <= Number(options.largest),
);
const JACCARDS = [0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99];

/** Looking up an identity's last digits is faster than printing its number, which would take most of the run. */
const ENDINGS = Array.from({ length: 1000 }, (_, i) => String(i).padStart(3, "0"));

function addRange(sketch: Sketch, family: string, from: number, to: number): Sketch {
  for (let i = from; i < to;) {
    const start = `${family}-${Math.floor(i / 1000)}`;
    do sketch.add(start + ENDINGS[i++ % 1000]);
    while (i < to && i % 1000 !== 0);
  }
  return sketch;
}

const percent = (share: number, digits = 2): string => `${(100 * share).toFixed(digits)}%`;
const coverage = (intervals: (Readout | Estimate)[], truth: number): string =>
  percent(mean(intervals.map(({ low, high }) => Number(low <= truth && truth <= high))), 0);

function distinctCounts(): void {
  const readouts = trials.map((trial) => {
    const sketch = new Sketch();
    return SIZES.map((size, i) => addRange(sketch, `t${trial}`, SIZES[i - 1] ?? 0, size).count());
  });
  printTable(
    `Distinct counts (n = ${trials.length} sketches, each read at every size)`,
    ["Identities", "Mean relative error", "Bias", "Interval holds the truth", "Interval's half-width"],
    SIZES.map((size, i) => {
      const atSize = readouts.flatMap((row) => row[i] ?? []);
      const errors = atSize.map(({ distinct }) => distinct / size - 1);
      const halfWidth = mean(atSize.map(({ low, high }) => (high - low) / 2 / size));
      return [
        size,
        percent(mean(errors.map(Math.abs))),
        percent(mean(errors)),
        coverage(atSize, size),
        percent(halfWidth),
      ];
    }),
  );
}

function segments(): void {
  printTable(
    "256 overlapping segments, stored and merged last to first, beside one pass",
    ["Identities", "One pass", "Merged", "Same bytes"],
    [256, 25_600, 1_024_000].map((size) => {
      const whole = addRange(new Sketch(), "s", 0, size);
      const step = size / 256;
      const parts = Array.from({ length: 256 }, (_, i) =>
        addRange(new Sketch(), "s", i * step, Math.min((i + 2) * step, size)),
      );
      const merged = Sketch.union(parts.reverse().map((part) => Sketch.fromBytes(part.toBytes())));
      const same = Buffer.compare(whole.toBytes(), merged.toBytes()) === 0;
      return [size, whole.count().distinct, merged.count().distinct, same ? "yes" : "no"];
    }),
  );
}

function overlaps(union: number): void {
  printTable(
    `Jaccard of two sets with a union of ${union} (n = ${trials.length} pairs a row; mean absolute error)`,
    [
      "Jaccard",
      "Joint likelihood",
      "Inclusion-exclusion",
      "Ratio",
      "Jaccard interval holds",
      "Intersection interval holds",
    ],
    JACCARDS.map((jaccard) => {
      const shared = Math.round(union * jaccard);
      const onlyFirst = Math.floor((union - shared) / 2);
      const results = trials.map((trial) => {
        const family = `j${union}-${jaccard}-${trial}`;
        const both = addRange(new Sketch(), family, 0, shared);
        const first = addRange(new Sketch(), family, shared, shared + onlyFirst).merge(both);
        const second = addRange(new Sketch(), family, shared + onlyFirst, union).merge(both);
        const joint = overlap(first, second);
        const sum = first.count().distinct + second.count().distinct;
        return { joint, subtracted: Math.min(Math.max(sum / joint.union.value - 1, 0), 1) };
      });
      const joint = mean(results.map((result) => Math.abs(result.joint.jaccard.value - jaccard)));
      const subtracted = mean(results.map((result) => Math.abs(result.subtracted - jaccard)));
      return [
        jaccard,
        joint.toFixed(5),
        subtracted.toFixed(5),
        (joint / subtracted).toFixed(2),
        coverage(
          results.map((result) => result.joint.jaccard),
          jaccard,
        ),
        coverage(
          results.map((result) => result.joint.intersection),
          shared,
        ),
      ];
    }),
  );
}

async function accessLog(): Promise<void> {
  const path = join(options.data, "access-log", "access.log");
  const { groups, lines } = await sketchInputs([path], { id: "ip", by: "time:day" });
  const clients = new Map<string, Set<string>>();
  for (const [, ip = "", date = ""] of readFileSync(path, "utf8").matchAll(/^(\S+) \S+ \S+ \[([^:]+):/gm)) {
    const day = new Date(`${date.replaceAll("/", " ")} UTC`).toISOString().slice(0, 10);
    for (const group of ["all", day]) clients.set(group, (clients.get(group) ?? new Set<string>()).add(ip));
  }
  groups.set("all", Sketch.union(groups.values()));
  printTable(
    `Clients in a real access log (n = ${lines} lines)`,
    ["Day", "Exact", "Sketch", "Interval", "Inside"],
    [...clients].map(([day, { size }]) => {
      const { distinct, low, high } = (groups.get(day) ?? new Sketch()).count();
      return [day, size, distinct, `${low} to ${high}`, low <= size && size <= high ? "yes" : "no"];
    }),
  );
}

distinctCounts();
segments();
overlaps(1000);
overlaps(100_000);
await accessLog();
