import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { replicaOf } from "./replica.ts";

const SYLLABLES = ["ba", "ko", "mi", "ru", "ta", "zo", "fi", "gu", "lo", "pa"];
const nameOf = (n: number) => `Q${String(n).replace(/\d/g, (digit) => SYLLABLES[Number(digit)]!)}x`;
const range = (length: number) => Array.from({ length }, (_, i) => i);

const factsOf = (service: string, database: string, host: string, port: number) => [
  `The ${service} service stores its orders in the ${database} database.`,
  `The ${database} database listens on port ${port}.`,
  `The ${database} database runs on the host ${host}.`,
  `The host ${host} stands in rack ${port + 1}.`,
];

describe.each([
  ["with capitals", (text: string) => text],
  ["in lower case", (text: string) => text.toLowerCase()],
])("short notes %s", (_, spell) => {
  const [stores, listens, runs, stands] = factsOf("Vorath", "Kelendb", "Tarn", 5432).map(spell) as [
    string,
    string,
    string,
    string,
  ];
  const twoHops = spell("Which port does the database of the Vorath service listen on?");

  it("follows a link in a store of three notes", () => {
    const { ask, chain, idOf } = replicaOf([
      stores,
      listens,
      { text: spell("The Munosdb database listens on port 771."), at: 1 },
    ]);
    expect(chain(twoHops)).toEqual([stores, listens]);
    expect(ask(twoHops).chain[1]!.via?.from).toBe(idOf(stores));
  });

  it.each([1, 3, 20, 600])("follows one, two and three hops among %i newer sets of look-alikes", (sets) => {
    const lookAlikes = range(sets).flatMap((i) =>
      factsOf(nameOf(3 * i), nameOf(3 * i + 1), nameOf(3 * i + 2), 7000 + 2 * i),
    );
    const { chain } = replicaOf([
      stores,
      listens,
      runs,
      stands,
      ...lookAlikes.map((text) => ({ text: spell(text), at: 1 })),
    ]);
    expect(chain(spell("Which port does the Kelendb database listen on?"))).toEqual([listens]);
    expect(chain(spell("What is the port number of Kelendb?"))).toEqual([listens]);
    expect(chain(twoHops)).toEqual([stores, listens]);
    expect(chain(spell("Which port does Vorath's database use?"))).toEqual([stores, listens]);
    expect(chain(spell("In which rack is the host of the database of the Vorath service?"))).toEqual([
      stores,
      runs,
      stands,
    ]);
    expect(chain(spell("Which rack does Vorath depend on?"))).toEqual([stores, runs, stands]);
  });

  it("joins the two halves of a comparison", () => {
    const ages = ["Ana was born in 1990.", "Rui was born in 1985.", "Eva was born in 1970."].map(spell);
    expect(new Set(replicaOf(ages).chain(spell("Who was born first, Ana or Rui?")))).toEqual(new Set(ages.slice(0, 2)));
  });
});

it("hops from a mention to the note with that subject, or that section", () => {
  for (const subject of ["Blue Heron", "Blue Heron (ship)", "Fleet > Blue Heron"]) {
    const { ask, idOf } = replicaOf([
      "ana sails on the blue heron",
      { subject, text: "Launched in 1921." },
      { subject: "Grey Gull", text: "Launched in 1930.", at: 1 },
    ]);
    expect(ask("when was ana's boat launched?").chain).toMatchObject([
      { id: idOf("ana sails on the blue heron") },
      { id: idOf("Launched in 1921."), via: { link: "subject" } },
    ]);
  }
});

it("stays inside a scope, also on a hop", () => {
  const [stores, listens] = factsOf("Vorath", "Kelendb", "Tarn", 5432) as [string, string];
  const { ask, recall } = replicaOf([
    { text: stores, scope: "ops" },
    { text: listens, scope: "ops-eu" },
  ]);
  expect(recall("Vorath")).toEqual([stores, listens]);
  expect(recall("Vorath port", 5, { scope: "ops" })).toEqual([stores]);
  expect(ask("Vorath port", 5, { scope: "ops" }).terms.map(({ known }) => known)).toEqual([true, false]);
});

it("does not walk through a forgotten note", () => {
  const [stores, , runs, stands] = factsOf("Vorath", "Kelendb", "Tarn", 5432) as [string, string, string, string];
  const { store, idOf, recall } = replicaOf([stores, runs, stands]);
  expect(recall("Vorath")).toEqual([stores, runs, stands]);
  store.retract([idOf(runs)], "forgotten");
  expect(recall("Vorath")).toEqual([stores]);
});

it("finds a compound by its halves, but does not take English words apart", () => {
  const notes = ["Marconi schickte Wellen über den Atlantik.", "a photo of the bay"];
  const { recall } = replicaOf(notes);
  expect(recall("Wer entdeckte die Funkwellen?")).toEqual([notes[0]]);
  expect(recall("What is photosynthesis?")).toEqual([]);
});

it("puts the newer of two equal matches first", () => {
  const notes = [
    { text: "Road 5 is closed", at: 2 },
    { text: "Road 5 is open", at: 1 },
  ];
  const { recall, chain } = replicaOf(notes);
  expect(recall("What is the state of road 5?")).toEqual(notes.map(({ text }) => text));
  expect(chain("What is the state of road 5?")).toEqual(["Road 5 is closed"]);
});

it("gives the same route, best first and without repeats, for any order of arrival", () => {
  const word = fc.constantFrom("pump", "valve", "Oslo", "Ana", "7", "of", "offline", "north", "Kelendb", "泵");
  const text = fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(" "));
  const note = fc.record({ text, subject: fc.option(text, { nil: undefined }), at: fc.nat(1) });
  const orders = fc
    .uniqueArray(note, { selector: (one) => one.text, minLength: 3, maxLength: 90, size: "max" })
    .chain((notes) => fc.tuple(fc.constant(notes), fc.shuffledSubarray(notes, { minLength: notes.length })));
  const law = fc.property(orders, fc.array(text, { minLength: 5 }), ([notes, shuffled], questions) => {
    const [a, b] = [replicaOf(notes), replicaOf(shuffled)];
    for (const question of questions) {
      const routed = a.ask(question, 30);
      expect(b.ask(question, 30)).toEqual(routed);
      const scores = routed.notes.map(({ score }) => score);
      expect(scores).toEqual(scores.toSorted((x, y) => y - x));
      expect(new Set(routed.notes.map(({ id }) => id)).size).toBe(scores.length);
    }
  });
  fc.assert(law, { seed: 3, numRuns: 15 });
});

it("answers alike on two replicas when every word of the question is in thousands of notes", () => {
  const notes = range(3400).map((i) => ({
    text: `job ${10_000 + i} on the ${i % 2 ? "north" : "south"} line has ${i % 2 === 0 || i === 1001 ? "failed" : "passed"}`,
    scope: i === 5 ? "rare" : "usual",
    at: Math.floor(i / 100),
  }));
  const [a, b] = [replicaOf(notes), replicaOf(notes.toReversed())];
  for (const question of ["job", "north line", "Which job failed in the north?"])
    expect(b.ask(question)).toEqual(a.ask(question));
  expect(a.ask("job").notes.map(({ at }) => at)).toEqual([33, 33, 33, 33, 33]);
  expect(a.recall("Which job failed in the north?")[0]).toBe(notes[1001]!.text);
  expect(a.recall("job", 5, { scope: "rare" })).toEqual([notes[5]!.text]);
  expect(a.recall("job", 200)).toHaveLength(200);
});
