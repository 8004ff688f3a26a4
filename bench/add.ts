/** `add`, with all that it does, beside node-llama-cpp's prefill of the same text in an empty context. */
import { getLlama, LlamaLogLevel } from "node-llama-cpp";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { DEFAULT_MODEL, fetchModel } from "../model/index.ts";
import { DATA_OPTION, paragraphsOf, spread } from "./data.ts";
import { inTempFolder, printTable, timed } from "./report.ts";

const { values: options } = parseArgs({
  options: { ...DATA_OPTION, model: { type: "string", default: DEFAULT_MODEL }, n: { type: "string", default: "10" } },
});
const paragraphs = spread(paragraphsOf(options.data, "xquad/en"), Number(options.n)).map(({ text }) => text);
const inputs = {
  Paragraphs: paragraphs,
  "Their first sentences": paragraphs.map((text) => text.split(/(?<=\.) /)[0]!),
};

const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.error });
const threads = (llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism()));
const model = await llama.loadModel({ modelPath: (await fetchModel(options.model)).path });
const bare = (await model.createContext({ contextSize: 1024, flashAttention: true, threads })).getSequence();

await inTempFolder(async (path) => {
  const memory = await openMemory({ path, model: options.model });
  await memory.add("This note warms the model up.");
  await bare.evaluateWithoutGeneratingNewTokens(model.tokenize("So does this one."));
  const rows = [];
  for (const [name, texts] of Object.entries(inputs)) {
    const total = { tokens: 0, bare: 0, add: 0 };
    for (const text of texts) {
      const tokens = model.tokenize(text);
      await bare.clearHistory();
      total.tokens += tokens.length;
      total.bare += (await timed(() => bare.evaluateWithoutGeneratingNewTokens(tokens))).ms;
      total.add += (await timed(() => memory.add({ text, scope: name }, { encode: true }))).ms;
    }
    const rate = (ms: number): string => ((1000 * total.tokens) / ms).toFixed(1);
    const share = `${((100 * total.bare) / total.add).toFixed(0)}%`;
    rows.push([name, texts.length, Math.round(total.tokens / texts.length), rate(total.bare), rate(total.add), share]);
  }
  await memory.close();
  printTable(`add on ${options.model}`, ["Input", "n", "Tokens each", "Bare tokens/s", "add tokens/s", "Share"], rows);
});
