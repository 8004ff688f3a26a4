import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Estimate, overlap, Sketch } from "../../sketch/index.ts";

function range(from: number, to: number, family = "", registers?: number) {
  const sketch = new Sketch(registers);
  for (let i = from; i < to; i++) sketch.add(`${family}/${i}`);
  return sketch;
}

const hex = (sketch: Sketch) => Buffer.from(sketch.toBytes()).toString("hex");
const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const covers = ({ low, high }: Omit<Estimate, "value">, truth: number) => Number(low <= truth && truth <= high);
const trials = Array.from({ length: 100 }, (_, i) => `t${i}`);

describe("the stored form", () => {
  // From the reference MurmurHash3_x86_128, through Python's mmh3.
  it.each([
    ["", "0000000000000000"],
    ["a", "a794933c5556b01b"],
    ["198.18.0.1", "619c2c31d4284fa3"],
    ["0123456789abcde", "3c76c46d4d0818c0"],
    ["0123456789abcdef", "fb7d440936aed30a"],
    ["The quick brown fox jumps over the lazy dog", "2f1583c3ecee2c67"],
    ["Nguyễn 泵 😀", "1852ac9304714b01"],
    ["x".repeat(2000), "6ca216f4351ca82c"],
  ])("keeps the frozen hash of vector %#", (identity, hash) => {
    const sketch = new Sketch();
    sketch.add(identity);
    expect(hex(sketch)).toBe(`010b00${hash}`);
  });

  it("keeps the frozen registers, one byte each", () => {
    const bytes = range(0, 10_000).toBytes();
    expect(bytes).toHaveLength(3 + 2048);
    expect(createHash("sha256").update(bytes).digest("hex").slice(0, 16)).toMatchInlineSnapshot(`"3da3b889dba1f980"`);
  });

  it("is that of one pass, however the set is split, sized, stored and repeated", () => {
    const piece = fc.tuple(fc.nat(600), fc.oneof(fc.nat(150), fc.nat(3000)), fc.constantFrom(16, 256, 2048, 8192));
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), (pieces) => {
        const whole = new Sketch(Math.min(...pieces.map(([, , registers]) => registers)));
        for (const [from, size] of pieces) for (let i = from; i < from + size; i++) whole.add(`/${i}`);
        const parts = pieces.map(([from, size, registers]) =>
          Sketch.fromBytes(range(from, from + size, "", registers).toBytes()),
        );
        const before = parts.map(hex);
        expect(hex(Sketch.union(parts))).toBe(hex(whole));
        expect(hex(Sketch.union([...parts.toReversed(), Sketch.union(parts)]))).toBe(hex(whole));
        expect(parts.map(hex)).toEqual(before);
      }),
      { seed: 1 },
    );
  });

  it.each([
    ["nothing", ""],
    ["an unknown form", "010b02"],
    ["too many registers", "011100"],
    ["half a hash", "010b0000000001"],
    ["hashes out of order", "010b0000000000000000020000000000000001"],
    ["too few registers", "010b0104"],
    ["empty registers", `010401${"00".repeat(16)}`],
    ["a hit below the first level", `010401${"05".repeat(16)}`],
    ["a level beyond the hash", `010401${"ff".repeat(16)}`],
  ])("refuses %s", (_, bytes) => {
    expect(() => Sketch.fromBytes(Buffer.from(bytes, "hex"))).toThrow(expect.objectContaining({ code: "DAMAGED" }));
  });

  it("refuses a later version by name", () => {
    expect(() => Sketch.fromBytes(Uint8Array.of(2, 11, 0))).toThrow(expect.objectContaining({ code: "NEWER_FORMAT" }));
  });
});

describe("counts", () => {
  it("are exact up to 256 identities", () => {
    for (const n of [0, 1, 256]) expect(range(0, n).count()).toEqual({ distinct: n, exact: true, low: n, high: n });
    expect(range(0, 257).count()).toMatchObject({ exact: false, low: 257 });
  });

  it.each([
    [300, 2048, 0.02],
    [3000, 2048, 0.02],
    [30_000, 2048, 0.02],
    [3000, 16, 0.2],
    [3000, 65_536, 0.003],
  ])("of %i in %i registers are close, unbiased and inside their intervals", (n, registers, error) => {
    const readouts = trials.map((trial) => range(0, n, trial, registers).count());
    const errors = readouts.map(({ distinct }) => distinct / n - 1);
    expect(mean(errors.map(Math.abs))).toBeLessThan(error);
    expect(Math.abs(mean(errors))).toBeLessThan(error / 4);
    expect(mean(readouts.map((readout) => covers(readout, n)))).toBeGreaterThanOrEqual(0.9);
    expect(mean(readouts.map(({ low, high }) => (high - low) / n))).toBeLessThan(5 * error);
  });

  it.each([0, 8, 1000, 2048.5, 2 ** 17, NaN])("refuses %d registers", (registers) => {
    expect(() => new Sketch(registers)).toThrow("power of two");
  });
});

describe("overlaps", () => {
  it("are exact while both sides are", () => {
    expect(overlap(range(0, 200), range(150, 400))).toMatchObject({
      exact: true,
      union: { value: 400, low: 400, high: 400 },
      intersection: { value: 50 },
      jaccard: { value: 0.125 },
      firstInSecond: { value: 0.25 },
      secondInFirst: { value: 0.2 },
    });
  });

  it("find nothing in an empty set, and all of a set in itself", () => {
    for (const n of [0, 5000])
      expect(overlap(new Sketch(), range(0, n)).jaccard).toEqual({ value: 0, low: 0, high: 0 });
    const sketch = range(0, 5000);
    const { distinct } = sketch.count();
    expect(overlap(sketch, sketch)).toMatchObject({
      jaccard: { value: 1 },
      union: { value: distinct },
      intersection: { value: distinct },
    });
  });

  it.each([
    [300, 300, 100],
    [5000, 5000, 0],
    [5000, 5000, 50],
    [4000, 8000, 3000],
    [20, 20, 8000],
    [0, 8000, 1000],
    [50, 20_000, 50],
    [3, 20_000, 2],
  ])("of %i and %i own and %i shared identities are inside their intervals", (a, b, both) => {
    const results = trials.map((trial) => overlap(range(0, a + both, trial), range(a, a + both + b, trial, 4096)));
    const truths = {
      union: a + b + both,
      intersection: both,
      jaccard: both / (a + b + both),
      firstInSecond: both / (a + both),
      secondInFirst: both / (b + both),
    };
    for (const [name, truth] of Object.entries(truths)) {
      const estimates = results.map((result) => result[name as keyof typeof truths]);
      expect(estimates.every((estimate) => covers(estimate, estimate.value))).toBe(true);
      expect([name, mean(estimates.map((estimate) => covers(estimate, truth))) >= 0.88]).toEqual([name, true]);
    }
    expect(mean(results.map(({ jaccard }) => jaccard.high - jaccard.low))).toBeLessThan(0.05);
  });
});
