import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openMemory } from "../../index.ts";
import type { Memory } from "../../index.ts";
import { routeNotes } from "../../reader/index.ts";
import { agrees, readoutsFor } from "../../reader/readouts/index.ts";
import { Tagger } from "../../routing/index.ts";
import { openStore } from "../../store/index.ts";
import type { Store } from "../../store/index.ts";
import { MODEL } from "../fixtures.ts";

/** Clients 0 to 29 come on 17 May, 20 to 89 on the 18th, and 80 to 124 on the 19th. Each tenth gets an error. */
const LOG = ["time,ip,status,country"].concat(
  (
    [
      [17, 0, 30],
      [18, 20, 90],
      [19, 80, 125],
    ] as const
  ).flatMap(([day, from, to]) =>
    Array.from({ length: to - from }, (_, i) => from + i).map(
      (n) => `2015-05-${day}T${n % 4 ? 14 : 15}:05Z,c${n},${n % 10 ? 200 : 500},${n < 25 ? "New Zealand" : "IT"}`,
    ),
  ),
);

let memory: Memory;
let store: Store;
beforeAll(async () => {
  memory = await openMemory({ path: mkdtempSync(join(tmpdir(), "masread-test-")), model: MODEL });
  const log = () => Readable.from([`${LOG.join("\n")}\n`]);
  await memory.sketch(log(), { stream: "clients", id: "ip", by: "time:hour" });
  await memory.sketch(log(), { stream: "failing-clients", id: "ip", where: ["status>=500"] });
  await memory.sketch(log(), { stream: "visitors", id: "ip", by: "country" });
  await memory.sketch(log(), { stream: "errors", id: "ip", where: ["status>=500"], by: "time:day" });
  await memory.sketch(Readable.from(["dev,language\n1,C\n2,C#\n3,C#\n"]), {
    stream: "unique_developers",
    id: "dev",
    by: "language",
  });
  await memory.state.apply(
    Readable.from([
      'retries_left = 3\nretries_left += 4\na = 12\nB7 = 40\nport = 80\nmode = "night shift"\nred_owes_blue = 5\nblue_owes_red = 9\n',
    ]),
  );
  await memory.add(
    ["The pool holds 50 clients.", "The Marlin database listens on port 6417.", "The boiler limit is 35."],
    { defer: true },
  );
  store = openStore(memory.path);
});
afterAll(async () => {
  store.close();
  await memory.close();
  rmSync(memory.path, { recursive: true });
});

async function readouts(question: string) {
  const found = await readoutsFor(
    store,
    question,
    routeNotes({ store, tagger: new Tagger(store.keys) }, question, 4, {}),
  );
  return "readouts" in found ? found : undefined;
}

test.each([
  ["How many different clients came on 18 May?", "There were 70 different clients on 18 May 2015."],
  ["number of unique clients on May 18th, 2015", "There were 70 different clients on 18 May 2015."],
  ["How many clients on 2015-05-19?", "There were 45 different clients on 19 May 2015."],
  ["How many clients came on 17 May at 3 pm?", "There were 8 different clients on 17 May 2015 at 15:00."],
  ["How many clients were there over all days?", "There were 125 different clients in all."],
  ["How many clients came in May?", "There were 125 different clients in May 2015."],
  ["How many clients came between 17 and 18 May?", "There were 90 different clients from 17 May 2015 to 18 May 2015."],
  ["Which day had the most?", "The day with the most clients was 18 May 2015, with 70."],
  ["Which day had the fewest clients?", "The day with the fewest clients was 17 May 2015, with 30."],
  ["Which hour of 19 May had the most clients?", "The hour with the most clients was 19 May 2015 at 14:00, with 33."],
  ["How many clients came on both 18 and 19 May?", "10 of the clients on 18 May 2015 were also there on 19 May 2015."],
  [
    "How many clients came on May 17 or 19?",
    "Taken together, there were 75 different clients on 17 May 2015 or clients on 19 May 2015.",
  ],
  [
    "How many clients came on 18 May but not on 17 May?",
    "60 of the clients on 18 May 2015 were not there on 17 May 2015.",
  ],
  [
    "Were there more clients on 17 May than on 19 May?",
    "There were 15 fewer clients on 17 May 2015 than clients on 19 May 2015.",
  ],
  ["Were there more than 50 clients on 19 May?", "That is less than 50."],
  ["How many failing clients were there?", "There were 13 different failing clients in all."],
  ["What share of the clients were failing clients?", "10% of the clients were also failing clients."],
  ["How many visitors came from New Zealand?", "There were 25 different visitors with country New Zealand."],
  ["Which country had the most visitors?", "The country with the most visitors was IT, with 100."],
  ["How many clients got errors?", "13 of the clients were also errors."],
  [
    "How many clients did not come on 18 May but came on 19 May?",
    "35 of the clients on 19 May 2015 were not there on 18 May 2015.",
  ],
  [
    "What percentage of clients on 17 May did not return on 18 May?",
    "67% of the clients on 17 May 2015 were not there on 18 May 2015.",
  ],
  ["How many shared clients on 18 and 19 May?", "10 of the clients on 18 May 2015 were also there on 19 May 2015."],
  [
    "What is the Jaccard index of clients on 17 May and 18 May?",
    "The Jaccard index of clients on 17 May 2015 and clients on 18 May 2015 is 11%.",
  ],
  [
    "How many clients came on 17 May between 14:00 and 15:00?",
    "There were 22 different clients on 17 May 2015 at 14:00.",
  ],
  ["Roughly how many clients accessed the server on the 18th?", "There were 70 different clients on 18 May 2015."],
  ["Were there at least 45 clients on 19 May?", "That is exactly 45."],
  ["Clients per day?", "There were 45 different clients on 19 May 2015."],
  ["How many developers in C#?", "There were 2 different developers with language C#."],
  ["How much does Blue owe Red?", "The current value of blue_owes_red is 9."],
  ["Is B7 over 39.5?", "That is more than 39.5."],
  ["What is the sum of a and B7?", "a plus B7 is 52."],
  ["After these assignments, what is the final value of B7?", "The current value of B7 is 40."],
  ["How many retries are left?", "The current value of retries_left is 7."],
  ["What is the value of a?", "The current value of a is 12."],
  ["What is in cell b7?", "The current value of B7 is 40."],
  ["Which is larger, a or B7?", "B7 is larger, and a is smaller."],
])("%s", async (question, last) => {
  const found = await readouts(question);
  expect([found?.readouts.at(-1)?.text, found?.note]).toEqual([last, undefined]);
});

test.each([
  "How many clients came on 25 May?",
  "How many clients came last week?",
  "How many clients came before 19 May?",
  "How many clients came on Monday?",
  "How many clients came on 18 May at 14:05?",
  "How many failing clients came on 18 May?",
  "How many clients used Firefox?",
  "How many visitors came from France?",
  "How many clients came on all of 17, 18 and 19 May?",
  "How many visits did clients make on 18 May?",
  "How many clients came up to 18 May?",
  "How many clients came from 18 May on?",
  "How many clients came on all days?",
  "How many clients came every day?",
  "How many clients came on more than 2 days?",
  "How many clients are currently connected?",
  "How many clients came only on 18 May?",
  "How many clients came on 18 May at 14:00 PST?",
  "How many visitors had country != IT?",
  "How many developers did clients visit?",
  "What was the highest B7?",
  "Who set B7?",
  "How many clients does the pool hold?",
  "Who looks after the clients?",
  "Which port does the Marlin database listen on?",
  "What is a boiler?",
])("no readout stands in for the answer to: %s", async (question) => {
  expect(await readouts(question)).toBeUndefined();
});

test("a value is given beside the note that holds the rest of the question", async () => {
  const found = await readouts("Is B7 above the boiler limit?");
  expect([found!.readouts[0]!.text, found!.note!.card.text]).toEqual([
    "The current value of B7 is 40.",
    "The boiler limit is 35.",
  ]);
});

test.each([
  [
    "How many different clients came on 18 May?",
    ["70", "70 clients."],
    ["71", "seventy", "2015", "yes", "170", "70 of 99"],
  ],
  ["Were there more than 80 clients on 18 May?", ["No."], ["yes", "70"]],
  ["How many more clients came on 18 May than on 19 May?", ["25 more"], ["70"]],
  ["Which had fewer clients, 18 May or 19 May?", ["19 May", "19 May 2015"], ["18 May"]],
  ["Is a larger than B7?", ["no"], ["yes"]],
  ["Which is smaller, B7 or a?", ["a"], ["B7"]],
])("only an answer that agrees with the code is taken: %s", async (question, right, wrong) => {
  const worked = (await readouts(question))!;
  expect([...right, ...wrong].filter((text) => agrees(text, worked))).toEqual(right);
});

test("the real model answers from readouts in one pass, and a filter keeps them out", async () => {
  for (const [question, expected, ref] of [
    ["How many different clients came on 18 May?", "70", "stream:clients"],
    ["Which day had the most?", "18 May", "stream:clients"],
    ["What is the mode now?", "night shift", "state:mode"],
  ] as const) {
    const { answer, sources, trace } = await memory.ask(question);
    expect({ answer, sources, steps: trace.steps.length }).toMatchObject({
      answer: expect.stringContaining(expected),
      sources: [{ ref }],
      steps: 1,
    });
  }
  expect((await memory.ask("Were there more than 80 clients on 18 May?")).answer).toMatch(/^no\b/i);
  expect((await memory.ask("What is the mode now?", { scope: "ops" })).answer).toBeNull();
});
