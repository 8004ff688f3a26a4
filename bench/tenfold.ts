/**
 * Each command at a usual size and at ten times that, on made-up data. Each call runs in a process of its own, and is
 * measured in CPU time, so that neither the loading of modules nor other work on the machine counts.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, truncateSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory, replay, startRelay } from "../index.ts";
import type { Memory } from "../index.ts";
import { inTempFolder, printTable } from "./report.ts";

const USUAL = { notes: 1000, encoded: 3, lines: 50_000, points: 10_000, assignments: 2000, logs: 1 };
const TOKEN = "the-admin-token-of-the-benchmark";
const WORDING = "What was the peak value of the anomaly in {series}?";
const QUESTION = "Which port does service n7 listen on?";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    model: { type: "string", default: "smollm2-135m" },
    only: { type: "string" },
    call: { type: "string" },
    folder: { type: "string", default: "" },
    scale: { type: "string", default: "1" },
  },
});
const { model, folder } = options;
const scale = Number(options.scale);
const at = (name: string): string => join(folder, name);
const open = (name: string): Promise<Memory> => openMemory({ path: at(name), model, create: false });

const times = <Item>(count: number, make: (i: number) => Item): Item[] =>
  Array.from({ length: count }, (_, i) => make(i));
const noteOf = (i: number): string =>
  `Service n${i} listens on port ${2000 + i}, runs on host h${i % 97}, and is owned by team t${(i * 7) % 31}.`;

function writeInputs(into: string, by: number): void {
  const write = (name: string, lines: string[]): void => writeFileSync(join(into, name), `${lines.join("\n")}\n`);
  const level = (i: number): number => (i % 2500 === 2000 ? 95 : 20 + ((i * 7) % 5) / 10);
  mkdirSync(into);
  write(
    "notes.jsonl",
    times(by * USUAL.notes, (i) => JSON.stringify({ id: i, text: noteOf(i) })),
  );
  write("visits.csv", ["user,site", ...times(by * USUAL.lines, (i) => `u${i >> 1},s${i % 20}`)]);
  write("series.csv", [
    "time,value",
    ...times(by * USUAL.points, (i) => `${new Date(1.7e12 + i * 3e5).toISOString()},${level(i)}`),
  ]);
  write(
    "state.txt",
    times(by * USUAL.assignments, (i) => `v${i % 50} += ${i}`),
  );
}

async function withRelay<Result>(work: (url: string) => Promise<Result>): Promise<Result> {
  const relay = await startRelay({ port: 0, data: at("relay"), token: TOKEN });
  return work(relay.url).finally(() => relay.close());
}

async function inStore(name: string, work: (memory: Memory) => Promise<unknown>): Promise<void> {
  const memory = await open(name);
  await work(memory).finally(() => memory.close());
}

const invite = (): string => readFileSync(at("invite"), "utf8");
const newest = async (memory: Memory, limit: number): Promise<string[]> =>
  (await memory.list({ limit })).notes.map(({ id }) => id);

/** In order: each works on what those before it left. The first of a pair says what is ten times as large. */
const CALLS: Record<string, [grows: string, call: (memory: Memory) => Promise<unknown>]> = {
  "add --file": ["1,000 notes", (memory) => memory.add({ files: [at("notes.jsonl")] }, { defer: true })],
  "add --file, unchanged": ["1,000 notes", (memory) => memory.add({ files: [at("notes.jsonl")] }, { defer: true })],
  add: ["The store", (memory) => memory.add("Pump 7 is offline.", { defer: true })],
  recall: ["The store", (memory) => memory.recall(QUESTION)],
  ask: ["The store", (memory) => memory.ask(QUESTION)],
  list: ["The store", (memory) => memory.list()],
  show: ["The store", async (memory) => memory.show((await newest(memory, 1))[0]!)],
  "forget --purge": ["10 notes", async (memory) => memory.forget(await newest(memory, 10 * scale), { purge: true })],
  sketch: ["50,000 lines", (memory) => memory.sketch(at("visits.csv"), { stream: "users", id: "user", by: "site" })],
  count: ["The stream", (memory) => memory.count("users", { groups: true })],
  overlap: ["The stream", (memory) => memory.overlap("users:s0", "users:s1")],
  sense: ["10,000 points", (memory) => memory.sense(at("series.csv"), { defer: true })],
  "state apply": ["2,000 assignments", (memory) => memory.state.apply(at("state.txt"))],
  "state get": ["The assignments", (memory) => memory.state.get()],
  "state history": ["The assignments", (memory) => memory.state.history("v1")],
  status: ["The store", (memory) => memory.status()],
  verify: ["The store", (memory) => memory.verify()],
  export: ["The store", (memory) => memory.export(at("bundle"))],
  invite: ["The store", async (memory) => writeFileSync(at("invite"), (await memory.invite()).invite)],
  "join, import": [
    "The store",
    () => inStore("second", (other) => other.join(invite()).then(() => other.import(at("bundle")))),
  ],
  "join, merge": [
    "The store",
    () => inStore("third", (other) => other.join(invite()).then(() => other.merge(at("store")))),
  ],
  "sync and relay, sending": ["The store", (memory) => withRelay((url) => memory.sync({ url, create: TOKEN }))],
  "sync and relay, receiving": [
    "The store",
    () =>
      inStore("fourth", (other) =>
        other.join(invite()).then(() => withRelay((url) => other.sync({ url, create: TOKEN }))),
      ),
  ],
  "verify --repair, half cut off": [
    "The store",
    () => {
      truncateSync(at("second/store.db"), statSync(at("second/store.db")).size / 2);
      return inStore("second", (other) => other.verify({ repair: true }));
    },
  ],
  "add --encode": [
    "3 notes",
    () => inStore("blocks", (other) => other.add(times(scale * USUAL.encoded, noteOf), { encode: true })),
  ],
  replay: ["1 log", () => replay({ generate: scale * USUAL.logs, wordings: [WORDING] }, { model })],
};

interface Cost {
  seconds: number;
  megabytes: number;
}

async function measure(call: string): Promise<Cost> {
  const before = process.cpuUsage();
  await inStore("store", CALLS[call]![1]);
  const { user, system } = process.cpuUsage(before);
  return { seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1000 };
}

function measureAll(root: string): void {
  for (const by of [1, 10]) writeInputs(join(root, String(by)), by);
  const chosen = Object.entries(CALLS).filter(([call]) => new RegExp(options.only ?? "").test(call));
  const rows = chosen.map(([call, [grows]]) => {
    const [usual, tenfold] = ["1", "10"].map((by) => {
      const given = ["--call", call, "--model", model, "--folder", join(root, by), "--scale", by];
      return JSON.parse(execFileSync(process.execPath, [process.argv[1]!, ...given]).toString()) as Cost;
    }) as [Cost, Cost];
    const growth = (what: keyof Cost): string => (tenfold[what] / usual[what]).toFixed(1);
    return [
      `\`${call}\``,
      grows,
      usual.seconds.toFixed(2),
      growth("seconds"),
      usual.megabytes.toFixed(0),
      growth("megabytes"),
    ];
  });
  printTable("Ten times the size", ["Command", "What grows", "CPU s", "At 10×", "Peak MB", "At 10×"], rows);
}

if (options.call) console.log(JSON.stringify(await measure(options.call)));
else await inTempFolder(async (root) => measureAll(root));
