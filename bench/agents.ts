/** Eight agents that write and ask at once, beside one agent that does the same work alone. All are the SDK's client. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { DeskStatus } from "../apps/mcp/index.ts";
import { openMemory } from "../index.ts";
import type { AddResult, AskResult } from "../index.ts";
import { DEFAULT_MODEL } from "../model/index.ts";
import { DATA_OPTION } from "./data.ts";
import { inTempFolder, median, printTable, timed } from "./report.ts";

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string", default: DEFAULT_MODEL },
    agents: { type: "string", default: "8" },
    /** The facts that each of the agents writes and asks for in one round. */
    n: { type: "string", default: "2" },
    rounds: { type: "string", default: "5" },
    /** Also run separate processes that do not take turns. It is slow. */
    "no-turns": { type: "boolean", default: false },
  },
});
const [AGENTS, EACH, ROUNDS] = [Number(options.agents), Number(options.n), Number(options.rounds)];
const CLI = fileURLToPath(new URL("../apps/cli/main.js", import.meta.url));
const PATIENCE = { timeout: 3_600_000 };

/** An agent's way to call a tool, and the process that serves it. */
type Call = (<Result>(name: string, args?: Record<string, unknown>) => Promise<Result>) & { pid: number };

interface Side {
  name: string;
  agents: Call[];
  ms: number[];
  cpuMs: number;
  waits: number[];
  acknowledged: string[];
  right: number;
  tokens: number;
}

const closers: (() => unknown)[] = [];
const serve = (store: string): string[] => [CLI, "mcp", "--store", store, "--deadline", "1h", "--idle", "9h"];

async function connect(transport: StdioClientTransport | StreamableHTTPClientTransport, pid?: number): Promise<Call> {
  const client = new Client({ name: "bench", version: "1" });
  closers.unshift(() => client.close());
  await client.connect(transport);
  const call = async <Result>(name: string, args = {}): Promise<Result> => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: args }, PATIENCE);
    if (isError) throw new Error(JSON.stringify(content));
    return structuredContent as Result;
  };
  return Object.assign(call, { pid: pid ?? (transport as StdioClientTransport).pid! });
}

async function sharingOneServer(store: string): Promise<Call[]> {
  const server = spawn(process.execPath, [...serve(store), "--http", "--port", "0", "--json"]);
  closers.unshift(() => server.kill() && once(server, "exit"));
  const [line] = (await once(createInterface(server.stdout), "line")) as [string];
  const { url, tokenFile } = JSON.parse(line) as { url: string; tokenFile: string };
  const requestInit = { headers: { authorization: `Bearer ${readFileSync(tokenFile, "utf8").trim()}` } };
  const agent = (_: unknown, i: number): Promise<Call> =>
    connect(new StreamableHTTPClientTransport(new URL(`?writer=agent-${i}`, url), { requestInit }), server.pid);
  return Promise.all(Array.from({ length: AGENTS }, agent));
}

function inOwnProcesses(store: string, turns: string): Promise<Call[]> {
  const env = { ...process.env, MASREAD_TURNS: turns };
  const agent = (): Promise<Call> =>
    connect(new StdioClientTransport({ command: process.execPath, args: serve(store), env }));
  return Promise.all(Array.from({ length: AGENTS }, agent));
}

/** What the servers and the clients have used. Other work on the machine does not change it. Only Linux says. */
function cpuMsOf({ agents }: Side): number {
  if (process.platform !== "linux") return NaN;
  const ticks = [process.pid, ...new Set(agents.map(({ pid }) => pid))].flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1)!.split(" ").slice(11, 13),
  );
  return 10 * ticks.reduce((sum, tick) => sum + Number(tick), 0);
}

let facts = 0;

/** Each fact is asked for at once, so its encoding is inside the time. All have the same length. */
async function writeAndAsk(side: Side, call: Call, times: number): Promise<void> {
  for (let done = 0; done < times; done++) {
    const locker = 1000 + facts++;
    // A code that is also a locker's number would link two notes, and give the side that drew it more to read.
    const code = 10_000 + ((locker * 7919) % 90_000);
    const { ids } = await call<AddResult>("remember", { text: `The code of locker ${locker} is ${code}.` });
    side.acknowledged.push(...ids);
    const { result, ms } = await timed(() =>
      call<AskResult>("ask", { question: `What is the code of locker ${locker}?` }),
    );
    side.waits.push(ms);
    side.tokens += result.trace.evaluatedTokens;
    if (result.answer?.includes(String(code)) && result.sources[0]?.id === ids[0]) side.right++;
  }
  while ((await call<DeskStatus>("status")).activity.encoding > 0) await sleep(100);
}

const sideOf = (name: string, agents: Call[]): Side => ({
  name,
  agents,
  ms: [],
  cpuMs: 0,
  waits: [],
  acknowledged: [],
  right: 0,
  tokens: 0,
});

await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  await memory.download();
  try {
    const shared = await sharingOneServer(path);
    const sides = [
      sideOf("One agent", shared.slice(0, 1)),
      sideOf(`${AGENTS} agents, one HTTP server`, shared),
      sideOf(`${AGENTS} agents, a process each`, await inOwnProcesses(path, "on")),
      ...(options["no-turns"] ? [sideOf("The same without turns", await inOwnProcesses(path, "off"))] : []),
    ];
    for (const { agents } of sides) for (const call of agents) await writeAndAsk(sideOf("Warm-up", []), call, 1);
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of round % 2 === 0 ? sides : sides.toReversed()) {
        const times = (AGENTS * EACH) / side.agents.length;
        const before = cpuMsOf(side);
        side.ms.push((await timed(() => Promise.all(side.agents.map((call) => writeAndAsk(side, call, times))))).ms);
        side.cpuMs += cpuMsOf(side) - before;
      }
    }

    const stored = new Set((await memory.list()).notes.map(({ id }) => id));
    const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
    const percent = (share: number): string => `${Math.round(100 * share)}%`;
    const rows = sides.map(({ name, ms, cpuMs, waits, acknowledged, right, tokens }) => {
      const shares = ms.map((own, round) => sides[0]!.ms[round]! / own);
      return [
        name,
        waits.length,
        acknowledged.filter((id) => !stored.has(id)).length,
        right,
        (tokens / waits.length).toFixed(1),
        ((1000 * waits.length) / sum(ms)).toFixed(2),
        percent(sum(sides[0]!.ms) / sum(ms)),
        `${percent(Math.min(...shares))} to ${percent(Math.max(...shares))}`,
        percent(sides[0]!.cpuMs / cpuMs),
        `${(median(waits) / 1000).toFixed(1)}, ${(Math.max(...waits) / 1000).toFixed(1)}`,
      ];
    });
    const header = [
      "Who",
      "n",
      "Lost",
      "Right",
      "Tokens a read",
      "Facts a second",
      "Share",
      "By round",
      "Share by CPU time",
      "Seconds to answer: median, worst",
    ];
    printTable(`remember, then ask, on ${options.model}`, header, rows);
    console.log(`\nverify: ${(await memory.verify()).ok ? "no damage" : "DAMAGE"}`);
  } finally {
    for (const close of closers) await close();
    await memory.close();
  }
});
