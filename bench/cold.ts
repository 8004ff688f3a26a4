/**
 * A cold `masread ask`, beside the least that any program needs: a process that only loads the same weights with
 * node-llama-cpp and evaluates as many tokens in one batch.
 */
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { openMemory } from "../index.ts";
import type { AskResult } from "../index.ts";
import { DEFAULT_MODEL, fetchModel } from "../model/index.ts";
import { inTempFolder, median, printTable, timed } from "./report.ts";

const { values: options } = parseArgs({
  options: { model: { type: "string", default: DEFAULT_MODEL }, rounds: { type: "string", default: "5" } },
});

const BARE = `
  import { availableParallelism } from "node:os";
  const [library, modelPath, tokens] = process.argv.slice(2);
  const llama = await (await import(library)).getLlama({ build: "never", maxThreads: availableParallelism() });
  const context = await (await llama.loadModel({ modelPath })).createContext({ contextSize: 256 });
  await context.getSequence().evaluateWithoutGeneratingNewTokens(Array(Number(tokens)).fill(100));
  process.exit();`;

const CLI = fileURLToPath(new URL("../apps/cli/main.js", import.meta.url));
const node = (...args: string[]): Promise<{ stdout: string }> => promisify(execFile)(process.execPath, args);

await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  await memory.add("The Marlin database listens on port 6417.");
  await memory.close();
  const weights = (await fetchModel(options.model)).path;
  const script = join(path, "bare.mjs");
  await writeFile(script, BARE);
  const question = "Which port does the Marlin database listen on?";
  const rounds: Record<"ask" | "load" | "bare", number>[] = [];
  for (let round = 0; round < Number(options.rounds); round++) {
    const ask = await timed(() => node(CLI, "ask", question, "--store", path, "--model", options.model, "--json"));
    const { trace } = JSON.parse(ask.result.stdout) as AskResult;
    const library = import.meta.resolve("node-llama-cpp");
    const bare = await timed(() => node(script, library, weights, `${trace.evaluatedTokens}`));
    rounds.push({ ask: ask.ms, load: trace.loadMs, bare: bare.ms });
  }
  const [ask, load, bare] = (["ask", "load", "bare"] as const).map(
    (way) => median(rounds.map((round) => round[way])) / 1000,
  ) as [number, number, number];
  printTable(
    "A cold ask, in seconds (medians)",
    ["n", "masread ask", "of which loading the model", "Bare process", "Ratio"],
    [[rounds.length, ask.toFixed(1), load.toFixed(1), bare.toFixed(1), `${(ask / bare).toFixed(2)}x`]],
  );
});
