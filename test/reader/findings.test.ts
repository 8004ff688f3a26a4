import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openMemory } from "../../index.ts";
import type { Engine } from "../../model/index.ts";
import { ask } from "../../reader/index.ts";
import { Tagger } from "../../routing/index.ts";
import { openStore } from "../../store/index.ts";
import type { Store } from "../../store/index.ts";
import { randomValues } from "../model/tiny.ts";

/** The usual level of each series, and its planted values by the minute after 12:00. */
const SERIES: Record<string, [number, Record<number, number>]> = {
  "web-1 cpu": [40, { 125: 99, 400: 70 }],
  "web-2 cpu": [40, { 200: 5 }],
  "web-1 mem": [4000, { 250: 4150 }],
  "first floor": [20, { 100: 35, 450: 41 }],
  "pressure drop": [10, { 300: 19 }],
  "line a": [50, { 150: 80 }],
  "line b": [50, { 160: 81 }],
};

let store: Store;
beforeAll(async () => {
  const memory = await openMemory({ path: mkdtempSync(join(tmpdir(), "masread-test-")) });
  for (const [series, [level, planted]] of Object.entries(SERIES)) {
    const rows = [...randomValues(600, 1, 1)].map(
      (noise, i) => `${new Date(Date.UTC(2025, 2, 3, 12, i)).toISOString()},${planted[i] ?? level + noise}\n`,
    );
    await memory.sense(
      { stream: Readable.from([`time,value\n${rows.join("")}`]), name: "stdin" },
      { series, defer: true },
    );
  }
  await memory.close();
  store = openStore(memory.path);
});
afterAll(() => {
  store.close();
  rmSync(store.folder, { recursive: true });
});

/** The subject here is which findings are chosen, so the model is a stand-in that repeats a block's text. */
async function chosen(question: string) {
  const reading = (block: Buffer) => ({ text: block.toString(), confidence: 1, promptTokens: 0, evaluatedTokens: 0 });
  const engine = {
    fingerprint: "stand-in",
    restate: async (block: Buffer) => reading(block),
    answer: async ({ blocks }: { blocks: Buffer[] }) => reading(blocks[0]!),
  };
  const { answer, sources, trace } = await ask(
    {
      store,
      tagger: new Tagger(store.keys),
      engine: async () => engine as unknown as Engine,
      blockOf: async ({ card }) => ({ block: Buffer.from(card.text!), from: "disk" }),
    },
    question,
    { read: "masked", k: 20, filter: {} },
  );
  return {
    answer,
    reason: trace.reason,
    values: sources.map(({ card }) => Number(/of ([\d.]+)\.$/.exec(card.text!)![1])),
  };
}

test.each([
  ["What was the largest spike in first floor?", [41]],
  ["What was the largest spike?", [99]],
  ["What was the highest spike?", [4150]],
  ["When was the last spike of web-1 cpu?", [70]],
  ["What was the first anomaly on web-1?", [99]],
  ["Any problems with web-1?", [99, 4150, 70]],
  ["Were there spikes or drops in web-1 cpu or web-2 cpu?", [99, 5, 70]],
  ["What happened to web-1 cpu around 14:06?", [99]],
  ["Was there a spike in line b?", [81]],
  ["How many minutes did the drop in web-2 cpu last?", [5]],
  ["There was an unusual reading in line a. What was its value?", [80]],
  ["Show me all anomalies", [35, 99, 80, 81, 5, 4150, 19, 70, 41]],
])("%s", async (question, values) => {
  expect((await chosen(question)).values).toEqual(values);
});

test.each([
  ["Which sensors had a drop?", "web-2 cpu"],
  ["How many spikes did first floor have?", "2"],
  ["How many anomalies did line a have?", "1"],
  ["How many hosts had a cpu spike?", "1 (web-1 cpu)"],
  ["Which series had the most anomalies on web-1?", "web-1 cpu"],
])("%s", async (question, answer) => {
  expect((await chosen(question)).answer).toBe(answer);
});

test.each([
  ["Were there any web-1 cpu spikes before 14:05?", /--since and --until/],
  ["Were there web-1 cpu spikes today?", /--since and --until/],
  ["What was the spike in web-3 cpu?", /No finding mentions "3"/],
  ["What was the drop in web-1 cpu?", /that series and kind/],
  ["What was the spike in line a at 19:00?", /near that time/],
])("there is no answer, and a reason, for: %s", async (question, reason) => {
  expect(await chosen(question)).toMatchObject({ answer: null, reason: expect.stringMatching(reason) });
});
