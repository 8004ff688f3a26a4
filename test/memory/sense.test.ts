import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import type { FindingView } from "../../index.ts";
import { findingText, parseFinding } from "../../store/index.ts";
import { commandIn, tempFolder, tempMemory } from "../fixtures.ts";
import { randomValues } from "../model/tiny.ts";

const DEFER = { defer: true };
const timeOf = (minute: number) => new Date(Date.UTC(2025, 2, 3, 12, minute)).toISOString();

/** Noise around 50, one row a minute from 12:00, with these values planted. */
function rows(count: number, planted: Record<number, number>, host = "") {
  return [...randomValues(count, 1, 1)]
    .map((noise, i) => `${timeOf(i)},${host && `${host},`}${planted[i] ?? (50 + noise).toFixed(1)}\n`)
    .join("");
}

const csv = (count: number, planted: Record<number, number>) => `time,value\n${rows(count, planted)}`;

test("a finding's text gives back its figures", () => {
  const facts = { kind: "drop", start: 0, end: 90_500, time: 60_000, value: -7.25e-9, usual: 1000.04 };
  expect(parseFinding(findingText(facts))).toEqual({ value: -7.25e-9, usual: 1000, duration: 90_500 });
  expect(parseFinding(findingText({ ...facts, end: 0, value: 1000.5 }))).toEqual({
    value: 1000.5,
    usual: 1000.04,
    duration: 0,
  });
});

test("an event gives one finding at its own time, tagged by descriptors and series alone, and sensing again adds nothing", async () => {
  const memory = await tempMemory();
  const file = join(tempFolder({ "boiler.csv": csv(300, { 125: 93.7 }) }), "boiler.csv");
  const { findings } = await memory.sense(file, DEFER);
  expect(findings).toMatchObject([{ series: "boiler", kind: "spike", time: timeOf(125), value: 93.7 }]);
  const found = async (question: string) => (await memory.recall(question)).notes.map(({ at }) => at);
  expect(await Promise.all(["any outlier?", "boiler", "93.7", "14:05", "2025-03-03"].map(found))).toEqual([
    [timeOf(125)],
    [timeOf(125)],
    [],
    [],
    [],
  ]);

  await memory.add("The boiler is in hall 14.", { ...DEFER, at: 0 });
  expect(await found("What happened at 14:05?")).not.toContain(timeOf(125));

  const { digest } = await memory.status();
  expect(await memory.sense(file, DEFER)).toMatchObject({ added: 0, findings });
  expect((await memory.status()).digest).toBe(digest);
  await memory.forget(findings[0]!.id);
  expect((await memory.sense(file, DEFER)).findings).toEqual([]);
});

test("a file that grew replaces the finding of an event that was still open, and a rotated file leaves it", async () => {
  const memory = await tempMemory();
  const file = join(tempFolder(), "boiler.csv");
  const sense = (content: string) => (writeFileSync(file, content), memory.sense(file, DEFER));
  const planted = { 199: 80, 200: 120 };
  expect((await sense(csv(200, planted))).findings).toMatchObject([{ value: 80, open: true }]);
  expect(await sense(csv(300, planted))).toMatchObject({ findings: [{ value: 120, open: false }], retracted: 1 });
  await sense(csv(400, { ...planted, 399: 5 }));
  await sense(csv(400, {}).replaceAll("2025-03-03", "2025-03-04"));
  expect((await memory.status()).notes).toBe(2);
});

test("a value that is corrected in the file takes its finding with it", async () => {
  const memory = await tempMemory();
  const file = join(tempFolder({ "boiler.csv": csv(300, { 125: 937 }) }), "boiler.csv");
  await memory.sense(file, DEFER);
  writeFileSync(file, csv(300, {}));
  expect(await memory.sense(file, DEFER)).toMatchObject({ findings: [], retracted: 1 });
});

test("a file that is sensed again in another zone or date order keeps one finding, at its new time", async () => {
  const memory = await tempMemory();
  const text = csv(300, { 125: 93.7 }).replace(/2025-03-03T(.{5}).*Z/g, "03/04/2025 $1");
  const file = join(tempFolder({ "boiler.csv": text }), "boiler.csv");
  for (const [options, at] of [
    [{ dateOrder: "day-first" }, "2025-04-03T14:05:00.000Z"],
    [{ dateOrder: "day-first", tz: "+02:00" }, "2025-04-03T12:05:00.000Z"],
    [{ dateOrder: "month-first" }, "2025-03-04T14:05:00.000Z"],
    [{ dateOrder: "day-first" }, "2025-04-03T14:05:00.000Z"],
  ] as const) {
    await memory.sense(file, { ...DEFER, ...options });
    expect((await memory.list()).notes).toMatchObject([{ at }]);
  }
});

test("a live stream's finding is stored while the stream goes on", async () => {
  const memory = await tempMemory();
  const stream = new PassThrough();
  const told: FindingView[] = [];
  const sensing = memory.sense(
    { stream, name: "stdin" },
    { ...DEFER, series: "boiler", onFinding: (finding) => told.push(finding) },
  );
  stream.write(csv(300, { 125: 93.7 }));
  await vi.waitFor(() => expect(told).toHaveLength(1), { timeout: 10_000 });
  expect((await memory.recall("boiler spike")).notes).toHaveLength(1);
  stream.end();
  expect((await sensing).findings).toEqual(told);
});

test("a latent-only store recovers findings under their masks, and code chooses among them", async () => {
  const memory = await tempMemory();
  await memory.init({ latentOnly: true });
  const table = `time,sensor,value\n${rows(500, { 125: 93.7, 400: 71.2 }, "boiler")}${rows(500, { 300: 12.5 }, "kiln")}${rows(500, {}, "mixer")}`;
  await memory.sense(join(tempFolder({ "plant.csv": table }), "plant.csv"));
  const ask = async (question: string, filter = {}) => {
    const { answer, sources } = await memory.ask(question, filter);
    return [answer, ...sources.map(({ at }) => at)];
  };
  const saying = (text: string) => expect.stringContaining(text);
  expect(await ask("What was the peak value of the anomaly in kiln?")).toEqual([saying("12.5"), timeOf(300)]);
  expect(await ask("What was the peak value of the largest spike?")).toEqual([saying("93.7"), timeOf(125)]);
  expect(await ask("What was the peak value of the smallest spike in boiler?")).toEqual([saying("71.2"), timeOf(400)]);
  expect(await ask("Which sensors had a drop?")).toEqual(["kiln", timeOf(300)]);
  expect(await ask("How many spikes did boiler have?")).toEqual(["2", timeOf(125), timeOf(400)]);
  expect(await ask("What happened around 14:05?", { since: timeOf(120), until: timeOf(130) })).toEqual([
    saying("93.7"),
    timeOf(125),
  ]);
  await memory.add("The night crew maintains the kiln.");
  const { trace } = await memory.ask("Who maintains the kiln?");
  expect(await memory.show(trace.steps[0]!.mask[0]!)).toMatchObject({ subject: null });
  for (const question of [
    "What was the spike in mixer?",
    "What was the drop in boiler?",
    "What happened around 14:05?",
  ]) {
    expect(await ask(question)).toEqual([null]);
  }
});

test("the command prints each finding, and reads standard input", async () => {
  const masread = commandIn(tempFolder());
  const { stdout, stderr } = await masread.piped(
    csv(300, { 125: 93.7 }),
    "sense",
    "-",
    "--series",
    "boiler",
    "--defer",
  );
  expect(stdout).toMatch(/^\w{12} {2}2025-03-03T14:05:00Z {2}boiler: spike, 93\.7 against a usual (49|50)/);
  expect(stderr).toContain("1 finding, 1 new.");
});
