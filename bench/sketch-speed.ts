/** Counts the distinct users of a generated CSV file with masread, with sort, and with DuckDB if its program is found. */
import { spawnSync } from "node:child_process";
import { appendFileSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { inTempFolder } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    rows: { type: "string", default: "10000000" },
    runs: { type: "string", default: "3" },
    duckdb: { type: "string", default: "duckdb" },
    /** With these two, the file is the child process that is timed. */
    count: { type: "string" },
    by: { type: "string" },
  },
});

const PATHS = ["/", "/cart", "/search", "/products/1742", "/account/orders"];

/** Appends the rows of a week's events, in which users are drawn from a fifth as many as there are rows in all. */
function appendRows(path: string, from: number, to: number, rows: number): void {
  let state = from + 1;
  const random = (below: number): number => (state = (state * 48_271) % 2_147_483_647) % below;
  for (let start = from; start < to; start += 1000) {
    const minute = new Date(Date.UTC(2024, 4, 13) + (start / rows) * 7 * 86_400_000).toISOString().slice(0, 17);
    const lines = Array.from({ length: Math.min(1000, to - start) }, () => {
      const time = `${minute}${String(random(60)).padStart(2, "0")}Z`;
      return `${time},user-${random(Math.ceil(rows / 5))},${PATHS[random(5)]},${random(20) ? 200 : 500},${random(90_000)}\n`;
    });
    appendFileSync(path, lines.join(""));
  }
}

interface Timing {
  seconds: number;
  distinct: number;
  megabytes: number | undefined;
}

/** The median run. The command prints its count, then its peak memory in KiB if it knows it. */
function time(command: string, args: string[]): Timing {
  const runs = Array.from({ length: Number(options.runs) }, () => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8" });
    if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
    const [distinct = NaN, peak] = stdout.trim().split(/\s+/).map(Number);
    return { seconds: (performance.now() - start) / 1000, distinct, megabytes: peak && (peak * 1024) / 1e6 };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Timing;
}

function compare(folder: string): void {
  const rows = Number(options.rows);
  const tenth = Math.floor(rows / 10);
  const path = join(folder, "events.csv");
  const masread = (...more: string[]): Timing =>
    time(process.execPath, [process.argv[1] ?? "", "--count", path, ...more]);
  appendFileSync(path, "time,user,path,status,bytes\n");
  appendRows(path, 0, tenth, rows);
  const small = masread();
  appendRows(path, tenth, rows, rows);

  // The header is left in and subtracted, which saves the baseline a process.
  const sort = time("sh", ["-c", 'export LC_ALL=C; cut -d, -f2 "$0" | sort -u -S 1G | wc -l', path]);
  sort.distinct--;
  const results = new Map([
    ["`cut`, `sort -u -S 1G`, `wc -l`, with `LC_ALL=C`", sort],
    ["masread", masread()],
    ["masread, by day", masread("--by", "time:day")],
    ["masread, on the first tenth", small],
  ]);
  if (spawnSync(options.duckdb, ["--version"]).status === 0) {
    for (const count of ["count(DISTINCT user)", "approx_count_distinct(user)"]) {
      const query = `SELECT ${count} FROM '${path.replaceAll("'", "''")}'`;
      results.set(`DuckDB, \`${count}\``, time(options.duckdb, ["-csv", "-noheader", "-c", query]));
    }
  } else console.log("DuckDB was not found. Name its program with --duckdb.\n");

  const size = `${rows} rows, ${Math.round(statSync(path).size / 1e6)} MB`;
  console.log(
    `### Distinct users (${size}; ${availableParallelism()} cores; median of n = ${options.runs} whole processes)\n`,
  );
  console.log("| Way | Seconds | Beside sort | Count | Peak MB |\n| --- | --- | --- | --- | --- |");
  for (const [way, { seconds, distinct, megabytes }] of results) {
    const ratio = `${(seconds / sort.seconds).toFixed(2)}x`;
    console.log(`| ${way} | ${seconds.toFixed(2)} | ${ratio} | ${distinct} | ${megabytes?.toFixed(0) ?? ""} |`);
  }
}

await inTempFolder(async (folder) => {
  if (options.count === undefined) return compare(folder);
  const memory = await openMemory({ path: folder });
  const { distinct } = await memory.sketch(options.count, { stream: "users", id: "user", by: options.by });
  await memory.close();
  console.log(`${distinct} ${process.resourceUsage().maxRSS}`);
});
