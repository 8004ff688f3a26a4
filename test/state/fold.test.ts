import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Assignment, type Batch, batchSchema, Fold, history } from "../../state/index.ts";

/** Looks at the state after every third batch, so that both catching up and folding again are at work. */
function foldOf(batches: Batch[]) {
  const folded = new Fold();
  batches.forEach((one, i) => {
    folded.add(one);
    if (i % 3 === 0 && batches.length < 100) folded.stamp();
  });
  return folded;
}
const fold = (batches: Batch[]) => foldOf(batches).state;
const stampAfter = (batches: Batch[]) => foldOf(batches).stamp();

const set = (name: string, text: string, type: "number" | "text" = "number"): Assignment => ({
  op: "set",
  name,
  value: { type, text },
});
const add = (name: string, amount: string): Assignment => ({ op: "add", name, amount });
const copy = (name: string, from: string, plus?: string): Assignment => ({ op: "copy", name, from, plus });
const swap = (name: string, other: string): Assignment => ({ op: "swap", name, with: other });
const batch = (id: string, after: Batch[], ...assignments: Assignment[]): Batch => ({
  id,
  ...stampAfter(after),
  assignments,
});
const valuesOf = (...batches: Batch[]) =>
  Object.fromEntries([...fold(batches).values].map(([name, { text }]) => [name, text]));
const losses = (...batches: Batch[]) =>
  history(batches, "x").flatMap(({ batch: id, lostTo }) => (lostTo ? `${id} to ${lostTo}` : []));

describe("the fold", () => {
  it("sets, adds, copies and swaps in order, and tells x from X", () => {
    const steps = [
      set("x", "4"),
      add("x", "5"),
      copy("y", "x", "-1"),
      set("X", "a", "text"),
      swap("x", "X"),
      copy("z", "x"),
    ];
    expect(valuesOf(batch("a", [], ...steps))).toEqual({ x: "a", X: "9", y: "8", z: "a" });
  });

  it("adds exactly, from zero if need be, and keeps the spelling of a number that is only set", () => {
    const steps = [add("x", "0.1"), add("x", "0.2"), set("v", "1.10"), set("n", "9007199254740993"), add("n", "1e-20")];
    expect(valuesOf(batch("a", [], ...steps))).toEqual({
      x: "0.3",
      v: "1.10",
      n: "9007199254740993.00000000000000000001",
    });
  });

  it.each([
    [add("t", "1"), "t holds text, so nothing can be added to it"],
    [copy("n", "t", "1"), "t holds text, so nothing can be added to it"],
    [copy("n", "y"), "y has no value"],
    [swap("n", "y"), "y has no value"],
    [add("n", "9e99"), "the sum has more than 100 digits"],
  ])("changes nothing for %j, and says why", (step, reason) => {
    const only = batch("a", [], set("t", "007", "text"), set("n", "9e99"), step);
    expect(valuesOf(only)).toEqual({ t: "007", n: "9e99" });
    expect(fold([only]).failures).toEqual([{ batch: "a", index: 2, assignment: step, reason }]);
    expect(history([only], step.name).at(-1)?.failed).toBe(reason);
  });

  it("counts every concurrent add, but a key only once", () => {
    const a = { ...batch("a", [], add("x", "1")), key: "k" };
    const b = batch("b", [], add("x", "10"));
    const retry = { ...batch("c", [b], add("x", "1")), key: "k" };
    expect(valuesOf(retry, a, b)).toEqual({ x: "11" });
    expect(history([retry, a, b], "x").map(({ value, repeatOf }) => [value?.text, repeatOf])).toEqual([
      ["1", undefined],
      ["11", undefined],
      ["11", "a"],
    ]);
  });

  it.each([
    set("x", "1e100"),
    set("x", "1e-101"),
    set("x", "1e999999999"),
    add("x", "007"),
    set("", "1"),
    set("e\u0301", "1"),
  ])("does not store %j", (step) => {
    expect(batchSchema.safeParse(batch("a", [], step)).success).toBe(false);
  });

  it("follows 64,000 steps, in one batch or in one each", () => {
    const steps = Array.from({ length: 64_000 }, (_, i) => (i % 1000 === 0 ? set("x", "0") : add("x", "1")));
    const chain = steps.map((step, i) => ({ id: `${i}`, clock: i + 1, seen: [`${i - 1}`], assignments: [step] }));
    for (const batches of [chain, [{ id: "a", clock: 1, seen: [], assignments: steps }]]) {
      expect(fold(batches).values.get("x")?.text).toBe("999");
      expect(history(batches, "x").filter(({ lostTo }) => !lostTo)).toHaveLength(64_000);
    }
  });
});

describe("history", () => {
  it("tells a concurrent set from a later one with the same clocks", () => {
    const first = batch("a", [], set("x", "1"));
    const other = batch("b", [], set("y", "1"));
    expect(losses(first, other, batch("c", [other], set("x", "2")))).toEqual(["a to c"]);
    expect(losses(first, other, batch("c", [first], set("x", "2")))).toEqual([]);
  });

  it("shows an add that a concurrent set overwrote, and no conflict between equal values", () => {
    const start = batch("a", [], set("x", "1"));
    expect(losses(start, batch("b", [start], add("x", "1")), batch("c", [start], set("x", "7")))).toEqual(["b to c"]);
    expect(losses(start, batch("b", [], set("x", "1")))).toEqual([]);
  });

  it("takes having seen a retry for having seen the original", () => {
    const retry = { ...batch("b", [], set("x", "1")), key: "k" };
    expect(losses({ ...retry, id: "a" }, retry, batch("c", [retry], set("x", "2")))).toEqual([]);
  });
});

describe("replicas that write and sync at random", () => {
  const name = fc.constantFrom("x", "y", "z");
  const number = fc.integer({ min: -9, max: 9 }).map(String);
  const step = fc.oneof(
    fc.tuple(name, number).map(([a, n]) => set(a, n)),
    fc.tuple(name, number).map(([a, n]) => add(a, n)),
    fc.tuple(name, name).map(([a, b]) => copy(a, b)),
    fc.tuple(name, name).map(([a, b]) => swap(a, b)),
  );
  const turn = fc.record({
    writer: fc.nat(2),
    syncsFrom: fc.nat(2),
    steps: fc.array(step, { maxLength: 3 }),
    key: fc.constantFrom(undefined, undefined, "k", "l"),
  });
  const run = fc.array(turn, { maxLength: 25, size: "max" }).map((turns) => {
    const replicas: Batch[][] = [[], [], []];
    const had = new Map<string, string[]>();
    const batches = turns.map(({ writer, syncsFrom, steps, key }, i) => {
      const known = [...new Set([...replicas[writer]!, ...replicas[syncsFrom]!])];
      const written = { ...batch(`${(i * 17) % 29}`, known, ...steps), key };
      replicas[writer] = [...known, written];
      had.set(written.id, [written.id, ...known.map(({ id }) => id)]);
      return written;
    });
    return { batches, had };
  });

  it("agree, whatever the order and repetition of delivery", () => {
    const delivered = run.chain(({ batches }) =>
      fc.tuple(fc.constant(batches), fc.shuffledSubarray([...batches, ...batches], { minLength: 2 * batches.length })),
    );
    fc.assert(
      fc.property(delivered, ([batches, shuffled]) => {
        expect(fold(shuffled)).toEqual(fold(batches));
        expect(history(shuffled, "x")).toEqual(history(batches, "x"));
        expect(history(shuffled, "x").at(-1)?.value).toEqual(fold(batches).values.get("x"));
      }),
      { seed: 1 },
    );
  });

  it("never call a step lost to a writer who had it", () => {
    fc.assert(
      fc.property(run, ({ batches, had }) => {
        const lost = history(batches, "x").filter(({ lostTo }) => lostTo);
        expect(lost.filter(({ batch: id, lostTo = "" }) => had.get(lostTo)?.includes(id))).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
