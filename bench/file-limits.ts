/** Files past each limit, in the worst shape below it, and at ten times a usual size. Each is read in a capped process. */
import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { codeOf } from "../errors.ts";
import { draftExercise, type Memory, openMemory, replay } from "../index.ts";
import { ASSIGNMENT_LIMITS, LIMITS, LOG_LIMITS, REPLAY_LIMITS, SERIES_LIMITS, TABLE_LIMITS } from "../limits.ts";
import { DATA_OPTION } from "./data.ts";
import { inTempFolder, printTable } from "./report.ts";

const CAP = { heapMegabytes: 1024, seconds: 120 };
const READ = "read";

const JOBS = {
  add: (memory, file) => memory.add({ files: [file] }, { dryRun: true }),
  sketch: (memory, file) => memory.sketch(file, { stream: "s", id: "a", by: "b" }),
  pattern: (memory, file) => memory.sketch(file, { stream: "s", id: "a", pattern: "^(?<a>(a+)+)$" }),
  sense: (memory, file) => memory.sense(file, { defer: true }),
  apply: (memory, file) => memory.state.apply(file),
  draft: (_, file) => draftExercise([file]),
  replay: (_, file) => replay(file),
} satisfies Record<string, (memory: Memory, file: string) => Promise<unknown>>;

type Job = keyof typeof JOBS;
type Case = [what: string, job: Job, ending: string, content: (size: number) => string | Buffer];

interface Run {
  outcome: string;
  seconds: number;
  megabytes: number;
}

const each = (count: number, piece: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => piece(i)).join("");
const second = (i: number): number => 1_700_000_000 + i;
const points = (rows: number, columns: number, timeOf: (i: number) => number): string =>
  `time${each(columns, (i) => `,c${i}`)}\n${each(rows, (i) => `${second(timeOf(i))}${",1".repeat(columns)}\n`)}`;
const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const bomb = (): Buffer => Buffer.concat(Array<Buffer>(4096).fill(gzipSync("a".repeat(2 ** 20))));

const PAST: Case[] = [
  ["Text", "add", "txt", () => "a".repeat(LIMITS.textBytes + 1)],
  ["4 GiB in one line, gzipped", "sense", "csv.gz", bomb],
  ["Lines of text", "add", "txt", () => "a\n".repeat(LIMITS.textLines + 1)],
  ["Lines of Markdown", "add", "md", () => "a\n".repeat(LIMITS.markdownLines + 1)],
  ["A JSON document", "add", "json", () => `[\n${`{"text":"${"a".repeat(1024)}"},\n`.repeat(LIMITS.textBytes / 1024)}`],
  ["JSON nesting", "sketch", "json", () => nested(TABLE_LIMITS.jsonMarks)],
  ["Columns", "sketch", "csv", () => points(1, 10 * TABLE_LIMITS.columns, (i) => i)],
  ["An open quote", "add", "csv", () => `id,text\n1,"${"a\n".repeat(LIMITS.textLines + 1)}`],
  ["A pattern that backtracks", "pattern", "log", () => `${"a".repeat(60)}!\n`],
  ["Groups", "sketch", "csv", () => `a,b\n${each(LOG_LIMITS.groups + 1, (i) => `1,${i}\n`)}`],
  ["Series", "sense", "csv", () => points(50, TABLE_LIMITS.columns - 1, (i) => i)],
  ["Points out of order", "sense", "csv", () => points(SERIES_LIMITS.unorderedPoints / 50 + 1, 50, (i) => -i)],
  ["Points to replay", "draft", "csv", () => points(SERIES_LIMITS.heldPoints / 50 + 1, 50, (i) => i)],
  ["Bytes of assignments", "apply", "txt", () => "#".repeat(ASSIGNMENT_LIMITS.inputBytes + 1)],
  ["Assignments", "apply", "txt", () => "x += 1\n".repeat(ASSIGNMENT_LIMITS.assignments + 1)],
  ["A line of statements", "apply", "txt", () => "x".repeat(ASSIGNMENT_LIMITS.lineLength + 1)],
  ["An exercise", "replay", "yaml", () => "#".repeat(REPLAY_LIMITS.exerciseBytes + 1)],
  ["YAML nesting", "replay", "yaml", () => nested(REPLAY_LIMITS.exerciseBytes / 2)],
];

/** These may be read, or refused for what they hold, but must not break the cap. */
const BELOW: Case[] = [
  ["JSON nesting", "sketch", "jsonl", () => `{"a":1,"b":1,"c":${nested(TABLE_LIMITS.jsonMarks / 2 - 5)}}\n`],
  ["Empty JSON records", "add", "json", () => `[${"{},".repeat(TABLE_LIMITS.jsonMarks / 3 - 2)}{}]`],
  ["JSON keys", "sense", "jsonl", () => `{"time":${second(0)}${each(10 ** 6, (i) => `,"k${i}":"a"`)}}\n`],
  ["One quoted cell", "sketch", "csv", () => `a,b,c\n1,1,"${"a,".repeat(LIMITS.textBytes / 2 - 9)}"\n`],
  ["Markdown headings", "add", "md", () => "# a\n".repeat(LIMITS.markdownLines)],
  ["YAML keys", "replay", "yaml", () => each(REPLAY_LIMITS.exerciseBytes / 10, (i) => `k${i}:\n`)],
];

const GROWING: [size: number, ...Case][] = [
  [5000, "CSV records", "add", "csv", (n) => `id,text\n${each(n, (i) => `${i},"Pump ${i} is off, again."\n`)}`],
  [5000, "Markdown sections", "add", "md", (n) => each(n, (i) => `## Pump ${i}\n\nPump ${i} is offline.\n\n`)],
  [100_000, "JSON lines", "sketch", "jsonl", (n) => each(n, (i) => `{"a":"u${i}","b":${i % 30}}\n`)],
  [100_000, "Rows, newest first", "sense", "csv", (n) => points(n, 1, (i) => -i)],
  [20_000, "Cell edits", "apply", "csv", (n) => `cell,value\n${each(n, (i) => `A${i},${i}.5\n`)}`],
  [100_000, "Rows", "draft", "csv", (n) => points(n, 1, (i) => i)],
];

const { values: flags } = parseArgs({
  options: { ...DATA_OPTION, only: { type: "string" }, job: { type: "string" }, file: { type: "string" } },
});

async function measure(job: Job, file: string): Promise<Run> {
  const memory = await openMemory({ path: join(dirname(file), "store") });
  const before = process.cpuUsage();
  const outcome = await JOBS[job](memory, file).then(
    () => READ,
    (error: unknown) => codeOf(error) ?? String(error),
  );
  const { user, system } = process.cpuUsage(before);
  await memory.close();
  return { outcome, seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1024 };
}

function measureApart(folder: string, [, job, ending, content]: Case, allowed: string[], size = 0): Run {
  const file = join(folder, `input.${ending}`);
  writeFileSync(file, content(size));
  const script = [fileURLToPath(import.meta.url), "--job", job, "--file", file];
  const { status, signal, stdout } = spawnSync(
    process.execPath,
    [`--max-old-space-size=${CAP.heapMegabytes}`, ...script],
    { encoding: "utf8", timeout: 1000 * CAP.seconds, killSignal: "SIGKILL" },
  );
  for (const path of [file, join(folder, "store")]) rmSync(path, { recursive: true, force: true });
  const run: Run =
    status === 0 ? (JSON.parse(stdout) as Run) : { outcome: `${signal ?? status}`, seconds: NaN, megabytes: NaN };
  if (!allowed.includes(run.outcome)) process.exitCode = 1;
  return run;
}

function tryAll(folder: string): void {
  const isChosen = ([what]: Case): boolean => new RegExp(flags.only ?? "").test(what);
  const tryEach = (title: string, cases: Case[], allowed: string[]): void =>
    printTable(
      `${title}, under ${CAP.heapMegabytes} MB of heap and ${CAP.seconds} seconds`,
      ["Input", "Job", "Outcome", "CPU seconds", "Peak MB"],
      cases.filter(isChosen).map((one) => {
        const { outcome, seconds, megabytes } = measureApart(folder, one, allowed);
        return [one[0], one[1], outcome, seconds.toFixed(1), megabytes.toFixed(0)];
      }),
    );
  tryEach("Past a limit", PAST, ["LIMIT_EXCEEDED"]);
  tryEach("The worst shapes below the limits", BELOW, [READ, "INVALID_INPUT", "LIMIT_EXCEEDED"]);
  printTable(
    "A usual size, and ten times that",
    ["Input", "Job", "n", "CPU seconds", "Peak MB"],
    GROWING.flatMap(([size, ...one]) => {
      if (!isChosen(one)) return [];
      const [usual, large] = [size, 10 * size].map((n) => measureApart(folder, one, [READ], n)) as [Run, Run];
      const growth = (key: "seconds" | "megabytes", digits: number): string =>
        `${usual[key].toFixed(digits)} to ${large[key].toFixed(digits)} (${(large[key] / usual[key]).toFixed(1)}x)`;
      return [[one[0], one[1], size.toLocaleString("en"), growth("seconds", 1), growth("megabytes", 0)]];
    }),
  );
}

if (flags.file) console.log(JSON.stringify(await measure(flags.job as Job, flags.file)));
else await inTempFolder(async (folder) => tryAll(folder));
