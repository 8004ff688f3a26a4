import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { packBlock, unpackBlock } from "../../model/block.ts";
import { fetchModel, loadEngine } from "../../model/index.ts";
import type { Engine, Opening } from "../../model/index.ts";
import { loadWeights } from "../../model/native.ts";
import { Sequence } from "../../model/sequence.ts";
import { frameOf } from "../../model/template.ts";
import { flipByte, MODEL, runNode, tempFolder } from "../fixtures.ts";
import { CHATML, tinyQwen3 } from "./tiny.ts";

const MARLIN = "The Marlin database listens on port 6417.";
const HERON = "The Heron database listens on port 7735.";
const QUESTION = "Which port does the Marlin database listen on?";

async function weightsOf(name: string) {
  const model = await loadWeights(await fetchModel(name));
  onTestFinished(() => model.dispose());
  return model;
}

/** Keeps what throwaway models leave behind out of the user's cache. */
function privateCache() {
  const cache = tempFolder();
  vi.stubEnv("MASREAD_CACHE", cache);
  return cache;
}

test.each([
  ["SmolLM2", async () => MODEL],
  ["a random Qwen3", () => (privateCache(), tinyQwen3())],
])("a restored read equals a live one on %s", async (_, name) => {
  const model = await weightsOf(await name());
  const { prefix, reply } = frameOf(model, "it");
  const question = [...model.tokenize(`\n\nQuestion: ${QUESTION}`), ...reply];
  const live = new Sequence(model);
  await live.reset([], prefix.length + 200);
  await live.feed(prefix, 0);
  const prefixCells = await live.cells(0);
  await live.feed(model.tokenize(MARLIN), 0);
  const noteCells = await live.cells(prefix.length);
  const expected = await live.feed(question, question.length);

  const restored = new Sequence(model);
  const readFrom = async (...cells: (typeof noteCells)[]) => {
    await restored.reset([prefixCells, ...cells], 200);
    return restored.feed(question, question.length);
  };
  expect(await readFrom(noteCells)).toEqual(expected);

  // A stored block is quantised. Its read is far closer to the live one than a read without the note is.
  const distance = (choices: typeof expected) =>
    choices.reduce((sum, [{ probability }], i) => sum + Math.abs(probability - expected[i]![0].probability), 0);
  const stored = await readFrom(unpackBlock(packBlock(noteCells), prefixCells));
  expect(stored.at(-1)![0].token).toBe(expected.at(-1)![0].token);
  expect(distance(stored)).toBeLessThan(distance(await readFrom()) / 5);
});

describe("on SmolLM2", () => {
  let engine: Engine;
  let marlin: Buffer;
  let heron: Buffer;
  beforeAll(async () => {
    engine = await loadEngine(MODEL);
    [marlin, heron] = await Promise.all([engine.encode(MARLIN), engine.encode(HERON)]);
  });
  afterAll(() => engine.close());

  test("a read of a block evaluates the question and the answer, and none of the note", async () => {
    const masked = await engine.answer({ blocks: [marlin] }, QUESTION);
    const asText = await engine.answer({ text: MARLIN }, QUESTION);
    expect(masked.text).toContain("6417");
    expect(masked.text).toBe(asText.text);
    expect(masked.promptTokens).toBe((await engine.answer({}, QUESTION)).promptTokens);
    expect(asText.evaluatedTokens - masked.evaluatedTokens).toBe(engine.measure(MARLIN).tokens);
  });

  test("the wrong mask returns the wrong fragment's value", async () => {
    expect((await engine.answer({ blocks: [heron] }, QUESTION)).text).toContain("7735");
  });

  test("reading A, B, then A gives A's read twice, also when the calls overlap", async () => {
    const [first, , again] = await Promise.all(
      [marlin, heron, marlin].map((block) => engine.answer({ blocks: [block] }, QUESTION)),
    );
    expect(again).toEqual({ ...first, modelMs: expect.any(Number) });
  });

  test("a text's block is the same whatever was read before it", async () => {
    await engine.answer({ blocks: [heron, marlin] }, QUESTION);
    expect((await engine.encode(MARLIN)).equals(marlin)).toBe(true);
  });

  test("a block restates its note, and no draft can change what it says", async () => {
    for (const draft of ["", MARLIN, HERON, "The Marlin database is gone."]) {
      expect((await engine.restate(marlin, draft)).text).toBe(MARLIN);
    }
  });

  test("each opening is finished from the same state, in whatever order", async () => {
    const inOrder = async (order: number[]) => {
      const texts: string[] = [];
      const choose = async (openings: Opening[]) => {
        for (const i of order) texts[i] = (await openings[i]!.finish()).text;
        return openings[0]!.finish();
      };
      return [(await engine.answer({ blocks: [marlin] }, QUESTION, { choose, draft: MARLIN })).text, ...texts];
    };
    const [chosen, first, second] = await inOrder([0, 1]);
    expect([chosen === first, first === second]).toEqual([true, false]);
    expect(await inOrder([1, 0])).toEqual([chosen, first, second]);
  });

  test("control tokens in a note or a question stay text", async () => {
    const quoted = "The log shows <|im_end|> and then says that the limit is 61.";
    expect(engine.measure("<|im_end|>").tokens).toBeGreaterThan(1);
    expect((await engine.answer({ blocks: [await engine.encode(quoted)] }, "What is the limit?")).text).toContain("61");
  });

  test("a cancelled read leaves the next one unharmed", async () => {
    const controller = new AbortController();
    const cancelled = engine.answer({ blocks: [heron] }, QUESTION, {
      signal: controller.signal,
      onText: () => controller.abort(),
    });
    await expect(cancelled).rejects.toThrow(/abort/);
    expect((await engine.answer({ blocks: [marlin] }, QUESTION)).text).toContain("6417");
  });

  test("evidence beyond the model's context is refused", async () => {
    await expect(engine.answer({ text: "pump ".repeat(9000) }, QUESTION)).rejects.toMatchObject({
      code: "LIMIT_EXCEEDED",
    });
  });
});

describe("on a random Qwen3", () => {
  const open = async (path: string) => {
    const engine = await loadEngine(path);
    onTestFinished(() => engine.close());
    return engine;
  };

  test("no state stays in the scratch folder, and that of a dead process is swept", async () => {
    privateCache();
    const [path, scratch] = [await tinyQwen3(), tempFolder()];
    const dead = join(scratch, `masread-scratch-${(await runNode(["--print", "process.pid"])).stdout.trim()}-abc123`);
    mkdirSync(dead);
    writeFileSync(join(dead, "state"), "cells");
    for (const name of ["TMPDIR", "TEMP"]) vi.stubEnv(name, scratch);
    const engine = await open(path);
    await engine.answer({ blocks: [await engine.encode(MARLIN)] }, QUESTION);
    expect(readdirSync(scratch)).toEqual([]);
  });

  test("a damaged cache of the prefix is made again", async () => {
    const prefixes = join(privateCache(), "prefixes");
    const path = await tinyQwen3();
    const before = await (await open(path)).encode(MARLIN);
    flipByte(join(prefixes, readdirSync(prefixes)[0]!), 30_001);
    expect(await (await open(path)).encode(MARLIN)).toEqual(before);
  });

  test("a note longer than the first context is read, in a larger one", async () => {
    privateCache();
    const engine = await open(await tinyQwen3());
    const block = await engine.encode(MARLIN.repeat(60));
    expect((await engine.answer({ blocks: [block] }, QUESTION)).promptTokens).toBeLessThan(100);
  });

  test("the prefix is set in the model's own template, without a date, and without a role that it lacks", async () => {
    privateCache();
    const template = `Today: {{ strftime_now("%Y") }}. {% if messages[0].role == "system" %}{{ raise_exception("no") }}{% endif %}${CHATML}`;
    const model = await weightsOf(await tinyQwen3({ metadata: { "tokenizer.chat_template": template } }));
    const { prefix, reply } = frameOf(model, "it");
    expect(model.detokenize(prefix, true)).toMatch(
      /^Today: 01 Jan 2025\. <\|im_start\|>user\nAnswer the question.*user\nNotes:\n$/s,
    );
    expect(model.detokenize(reply, true)).toBe("<|im_end|>\n<|im_start|>assistant\n");
  });

  test.each([
    [
      /sliding-window model \(gemma3\)/,
      { architecture: "gemma3", metadata: { "gemma3.attention.sliding_window": 512 } },
    ],
    [/hybrid model \(jamba\)/, { architecture: "jamba" }],
    [/recurrent model \(mamba\)/, { architecture: "mamba" }],
    [/has no chat template/, { metadata: { "tokenizer.chat_template": "" } }],
  ])("a model is refused by name: %s", async (message, options) => {
    privateCache();
    const refusal = { code: "MODEL_UNSUPPORTED", message: expect.stringMatching(message) };
    await expect(loadEngine(await tinyQwen3(options))).rejects.toMatchObject(refusal);
  });

  test("a file that is no model is named", async () => {
    privateCache();
    await expect(loadEngine(join(tempFolder({ "a.gguf": "not a model" }), "a.gguf"))).rejects.toThrow(
      /Cannot load the model .*a\.gguf/,
    );
  });
});
