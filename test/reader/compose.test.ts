import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openMemory } from "../../index.ts";
import type { AskResult, Memory } from "../../index.ts";
import { MODEL } from "../fixtures.ts";

let memory: Memory;
beforeAll(async () => {
  memory = await openMemory({ path: mkdtempSync(join(tmpdir(), "masread-test-")), model: MODEL, meaning: true });
});
afterAll(async () => {
  await memory.close();
  rmSync(memory.path, { recursive: true });
});

/** Adds the notes, in order, to a scope of their own, and gives the way to ask about them. */
async function knowing(...notes: (string | { subject: string; text: string })[]) {
  const scope = crypto.randomUUID();
  await memory.add(notes, { scope, defer: true });
  return (question: string) => memory.ask(question, { scope });
}

const texts = ({ sources }: AskResult) => sources.map(({ text }) => text);

test("a note that shares only a name with the question answers it", async () => {
  const ask = await knowing("ben adopted a beagle called waffles", "ben moved to lisbon", "ana bought a kettle");
  const result = await ask("What is the name of Ben's dog?");
  expect([result.answer, texts(result)]).toEqual(["waffles", ["ben adopted a beagle called waffles"]]);
});

test("a chain is followed past the walk's end", async () => {
  const chain = [
    "The Tarn crate is kept in the Fenby bay.",
    "The Fenby bay is part of Holm.",
    "Holm is served by Lorne.",
    "Lorne has the gate code 5449.",
  ];
  const ask = await knowing(...chain, "Dunmore has the gate code 1183.", "The Wick crate is kept in the Orr bay.");
  const result = await ask("What is the gate code for the bay of the Tarn crate?");
  expect([result.answer, texts(result)]).toEqual([expect.stringContaining("5449"), chain]);
});

test("where a note names several things, the value of one is never given for another", async () => {
  const ask = await knowing(
    "Atlas has the owner Fenby and the tester Dunmore.",
    "Fenby sits in room 5517.",
    "Dunmore sits in room 2097.",
  );
  for (const [role, wrong] of [
    ["owner", "2097"],
    ["tester", "5517"],
  ]) {
    const { answer, trace } = await ask(`Which room does the ${role} of Atlas sit in?`);
    expect(trace.steps.map(({ question }) => question)).toContain(`Who is the ${role} of Atlas?`);
    expect(answer ?? "").not.toContain(wrong);
  }
});

test("code compares what was read of each thing under its own mask", async () => {
  const notes = ["The Tarn bridge was built in 1912.", "The Holm bridge was built in 1887."];
  const ask = await knowing(...notes, "The Wick bridge was built in 1750.");
  const result = await ask("Which was built first, the Tarn bridge or the Holm bridge?");
  expect([result.answer, texts(result)]).toEqual(["the Holm bridge", notes]);
  expect(result.trace.steps.map(({ stage, mask }) => `${stage} ${mask.length}`)).toEqual([
    "read 1",
    "read 1",
    "combine 0",
  ]);
  expect((await ask("which was built later, the tarn bridge or the holm bridge")).answer).toBe("the tarn bridge");
  expect((await ask("Was the Tarn bridge built before the Holm bridge?")).answer).toBe("no");
  expect((await ask("Which was built first, the Tarn bridge or the Orr bridge?")).answer).toBeNull();
});

test("a list has an item from each note, however many, but for those that a later note reverses", async () => {
  const offline = [2, 3, 5, 7, 8, 9].map((pump) => `Pump ${pump} is offline.`);
  const ask = await knowing(...offline, "Pump 4 is online.", "Pump 7 is online.", "Pump 3 is red.");
  const result = await ask("Which pumps are offline?");
  expect(result.answer!.match(/\d/g)).toEqual(["2", "3", "5", "8", "9"]);
  expect(texts(result)).toEqual(offline.toSpliced(3, 1));
});

test("a plural that the notes use too is one fact, of which the newest counts", async () => {
  const ask = await knowing("The opening hours are 9 to 5.", "The opening hours are 10 to 6.");
  expect(texts(await ask("What are the opening hours?"))).toEqual(["The opening hours are 10 to 6."]);
});

test("the newest of many notes on a thing counts, unless an older one is asked for", async () => {
  const ask = await knowing(...Array.from({ length: 60 }, (_, i) => `The gate code is ${4400 + i}.`));
  expect((await ask("What is the gate code?")).answer).toContain("4459");
  expect(texts(await ask("What is the previous gate code?"))).toEqual(["The gate code is 4458."]);
  expect(texts(await ask("What is the original gate code?"))).toEqual(["The gate code is 4400."]);
});

test("a paragraph on the same topic is no evidence", async () => {
  const ask = await knowing({
    subject: "Holm bridge",
    text: "The Holm bridge crosses the river in three stone arches. It was designed by a local mason and paid for by the wool merchants of the town, who wanted a dry road to the autumn market. Floods carried off the middle pier twice, and the parapet was raised after a loaded cart fell into the water. Lorries have been banned from it since the bypass opened.",
  });
  expect((await ask("Who paid for the Holm bridge?")).answer).toMatch(/merchants/);
  expect((await ask("What toll did pilgrims owe the bishop's chapel beside Holm?")).answer).toBeNull();
});

test("a number in another role does not mislead", async () => {
  const ask = await knowing("The code of locker 1031 is 7788.", "The code of locker 1049 is 1031.");
  expect((await ask("What is the code of locker 1031?")).answer).toContain("7788");
  expect((await ask("What is the code of locker 1049?")).answer).toContain("1031");
});

test("a newer note about another thing does not overtake", async () => {
  const ask = await knowing("Ana lives in Lisbon.", "Ana's sister lives in Porto.");
  expect(texts(await ask("Where does Ana live?"))).toEqual(["Ana lives in Lisbon."]);
});

test("each hop is the newest of its kind, where that leads to an answer", async () => {
  const old = ["Uma's mentor is Karl.", "Karl lives in Lisbon.", "Omar lives in Oslo."];
  const current = ["Uma's mentor is Omar.", "Omar lives in Graz."];
  const ask = await knowing(...old, ...current, "Omar's aunt lives in Bern.");
  expect(texts(await ask("Where does Uma's mentor live?"))).toEqual(current);
});

test("a note that denies gives no item, and takes an earlier one off the list", async () => {
  const notes = ["Pump 2 is offline.", "Pump 7 is offline.", "Pump 4 isn't offline.", "Pump 7 is no longer offline."];
  const ask = await knowing(...notes);
  expect(texts(await ask("Which pumps are offline?"))).toEqual([notes[0]]);
});

test("a note that names several items does not end the list", async () => {
  const ask = await knowing("Pump 2 is offline.", "Pumps 5 and 6 are offline.");
  expect(texts(await ask("Which pumps are offline?"))).toContain("Pump 2 is offline.");
});

test("a comparison reads the notes that have the measure, of the very things named", async () => {
  const heights = ["The north Wick tower is 40 m tall.", "The south Fenby tower is 25 m tall."];
  const ask = await knowing(...heights, "The north Wick tower is red.", "The south Fenby tower has 90 windows.");
  const result = await ask("Which is taller, the north Wick tower or the south Fenby tower?");
  expect([result.answer, texts(result)]).toEqual(["the north Wick tower", heights]);
  const { trace } = await ask("Which is taller, the north Orr tower or the south Fenby tower?");
  expect(trace.steps.map(({ stage }) => stage)).not.toContain("combine");
});

test("the greater age is the older, and a number in a name is no amount", async () => {
  const ask = await knowing("Oak 1 is 300 years old.", "Oak 9 is 150 years old.");
  expect((await ask("Which is older, oak 1 or oak 9?")).answer).toBe("oak 1");
});
