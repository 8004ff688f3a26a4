import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Memory } from "../../index.ts";
import { checkFragment } from "../../store/index.ts";
import type { Store } from "../../store/index.ts";
import { deliver, tempReplica, verifyStore } from "../fixtures.ts";

const DEFER = { defer: true };
const texts = async (memory: Memory) => (await memory.list()).notes.map(({ text }) => text);

/** All that derives from the set. */
async function derived({ memory, store }: { memory: Memory; store: Store }) {
  const frequencies = store.db.rows("SELECT * FROM frequencies");
  const { digest } = await memory.status();
  return {
    digest,
    frequencies,
    totals: store.tagIndex().totals(),
    ...(await memory.list()),
    route: await memory.recall("pump 2 valve"),
  };
}

const operation = fc.record({
  replica: fc.nat(1),
  action: fc.constantFrom("add", "add", "replace", "forget", "purge", "share"),
  text: fc.constantFrom("Pump 1 is on.", "Pump 2 is off.", "The valve of pump 2 leaks.", "The valve is new."),
  target: fc.nat(),
  at: fc.nat(3),
});

test("replicas with the same fragments derive the same, in any order of arrival and after a rebuild", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(operation, { minLength: 8, maxLength: 25 }),
      fc.infiniteStream(fc.nat()),
      async (operations, dice) => {
        const first = await tempReplica();
        const pair = [first, await tempReplica(first)] as const;
        for (const { replica, action, text, target, at } of operations) {
          const { memory, store } = pair[replica]!;
          const { notes } = await memory.list();
          const id = notes[target % notes.length]?.id;
          if (action === "share") deliver(store, pair[1 - replica]!.store);
          else if (action === "add" || !id) await memory.add({ text, at }, DEFER);
          else if (action === "replace") await memory.add({ text, at, replaces: id }, DEFER);
          else await memory.forget(id, { purge: action === "purge" });
        }
        // Twice, since meeting a fragment of a purged note writes a purge of its own.
        for (const from of [0, 1, 0]) deliver(pair[from]!.store, pair[1 - from]!.store);
        const expected = await derived(first);
        expect(await derived(pair[1])).toEqual(expected);

        const late = await tempReplica(first);
        const twice = [...first.store.fragments.all(), ...pair[1].store.fragments.all()];
        const shuffled = twice
          .map((fragment) => ({ fragment, place: dice.next().value as number }))
          .sort((a, b) => a.place - b.place);
        for (const { fragment } of shuffled) late.store.merge([checkFragment(fragment, late.store.keys)]);
        // It may have met a purged note's fragments before the purges that name them, and written its own.
        deliver(late.store, first.store);
        expect(await derived(late)).toEqual({ ...expected, digest: first.store.fragments.digest() });

        const before = await derived(first);
        expect(await verifyStore(first.store)).toEqual([]);
        first.store.reindex();
        expect(await derived(first)).toEqual(before);
      },
    ),
    { seed: 3, numRuns: 20 },
  );
});

describe("one note", () => {
  test("comes of adding the same text 16 times at once", async () => {
    const { memory } = await tempReplica();
    const results = await Promise.all(Array.from({ length: 16 }, () => memory.add("Pump 7 is offline.", DEFER)));
    expect(new Set(results.flatMap(({ ids }) => ids)).size).toBe(1);
    expect((await memory.status()).notes).toBe(1);
  });

  test("comes of adding it on two replicas, with the later time and writer", async () => {
    const a = await tempReplica();
    const b = await tempReplica(a);
    await a.memory.add({ text: "Pump 7 is offline.", writer: "late", at: "2025-01-02T00:00Z" }, DEFER);
    await b.memory.add({ text: "Pump 7 is offline.", writer: "early", at: "2025-01-01T00:00Z" }, DEFER);
    deliver(b.store, a.store);
    expect((await a.memory.list()).notes).toMatchObject([{ writer: "late", at: "2025-01-02T00:00:00.000Z" }]);
  });

  test("does not come of two that only run together alike", async () => {
    const { memory } = await tempReplica();
    await memory.add(
      [
        { subject: "ab", text: "c" },
        { subject: "a", text: "bc" },
      ],
      DEFER,
    );
    expect((await memory.status()).notes).toBe(2);
  });
});

describe("a replacement", () => {
  test.each(["forwards", "backwards"] as const)("wins when delivered %s", async (order) => {
    const a = await tempReplica();
    const b = await tempReplica(a);
    const { ids } = await a.memory.add("Gate code is 4410", DEFER);
    await a.memory.add({ text: "Gate code is 9027", replaces: ids[0] }, DEFER);
    deliver(a.store, b.store, order);
    expect((await b.memory.recall("gate code")).notes.map(({ text }) => text)).toEqual(["Gate code is 9027"]);
  });

  test("can go back to the first text", async () => {
    const { memory } = await tempReplica();
    let replaces: string[] = [];
    for (const text of ["A is up", "A is down", "A is up"])
      replaces = (await memory.add({ text, replaces }, DEFER)).ids;
    expect(await texts(memory)).toEqual(["A is up"]);
  });

  test("stays in the scope and on the subject of the note that it replaces", async () => {
    const { memory } = await tempReplica();
    const { ids } = await memory.add({ text: "4410", subject: "Gate code", scope: "ops" }, DEFER);
    await memory.add({ text: "9027", replaces: ids }, DEFER);
    expect((await memory.list({ scope: "ops" })).notes).toMatchObject([{ text: "9027", subject: "Gate code" }]);
  });

  test("made on two replicas leaves both, marked as a conflict until one note replaces them", async () => {
    const a = await tempReplica();
    const b = await tempReplica(a);
    const { ids } = await a.memory.add("Gate code is 4410", DEFER);
    deliver(a.store, b.store);
    const [first] = (await a.memory.add({ text: "Gate code is 1111", replaces: ids }, DEFER)).ids;
    const [mine] = (await a.memory.add({ text: "Gate code is 9027", replaces: first }, DEFER)).ids;
    const [theirs] = (await b.memory.add({ text: "Gate code is 5583", replaces: ids }, DEFER)).ids;
    deliver(b.store, a.store);
    const { notes } = await a.memory.recall("gate code");
    expect(Object.fromEntries(notes.map(({ id, conflicts }) => [id, conflicts]))).toEqual({
      [mine!]: [theirs],
      [theirs!]: [mine],
    });

    await a.memory.add({ text: "Gate code is 9027", replaces: theirs }, DEFER);
    expect((await a.memory.list()).notes).toMatchObject([{ text: "Gate code is 9027", conflicts: [] }]);
  });

  test("made in opposite directions on two replicas loses neither text", async () => {
    const a = await tempReplica();
    const b = await tempReplica(a);
    await a.memory.add({ text: "Use blue", replaces: (await a.memory.add("Use red", DEFER)).ids }, DEFER);
    await b.memory.add({ text: "Use red", replaces: (await b.memory.add("Use blue", DEFER)).ids }, DEFER);
    deliver(b.store, a.store);
    expect(await texts(a.memory)).toEqual(["Use red", "Use blue"]);
  });

  test("is never inferred from similar words", async () => {
    const { memory } = await tempReplica();
    await memory.add(["Ines owns billing", "Ines owns a kayak"], DEFER);
    expect(await texts(memory)).toEqual(["Ines owns a kayak", "Ines owns billing"]);
  });
});
