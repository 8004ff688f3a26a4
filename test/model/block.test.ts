import fc from "fast-check";
import { expect, test } from "vitest";
import { blockBytes, packBlock, unpackBlock } from "../../model/block.ts";
import { parseState, stateOf } from "../../model/cells.ts";
import { fromHalf, toHalf } from "../../model/half.ts";
import { randomValues } from "./tiny.ts";

const WIDTH = 64;
const cells = (start: number, count: number, seed: number, size = 1) => ({
  start,
  count,
  planes: [0, 1, 2, 3].map((i) => Uint16Array.from(randomValues(count * WIDTH, seed + i, size), toHalf)),
});
const prefix = cells(0, 5, 1);
const bits = fc.constantFrom(4 as const, 8 as const);

test("every finite half survives the way through a float and back", () => {
  const finite = Array.from({ length: 2 ** 16 }, (_, half) => half).filter((half) => (half & 0x7c00) !== 0x7c00);
  expect(finite.filter((half) => toHalf(fromHalf(half)) !== half)).toEqual([]);
  expect([0x3c00, 0xc000, 0x7bff, 0x0001].map(fromHalf)).toEqual([1, -2, 65504, 2 ** -24]);
});

test("a block gives back each number to within half a step", () => {
  fc.assert(
    fc.property(fc.nat(999), fc.constantFrom(0.01, 1, 30, 60000), bits, bits, (seed, size, keyBits, valueBits) => {
      const original = cells(5, 3, seed, size);
      const { planes, ...place } = unpackBlock(packBlock(original, { keyBits, valueBits }), prefix);
      expect(place).toEqual({ start: 5, count: 3 });
      planes.forEach((plane, i) => {
        const errors = [...plane].map((half, j) => Math.abs(fromHalf(half) - fromHalf(original.planes[i]![j]!)));
        expect(Math.max(...errors)).toBeLessThan(size * (1.1 / 2 ** (i < 2 ? keyBits : valueBits) + 0.001));
      });
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("whatever a block's bytes are, it is refused or gives finite cells of the model's shape", () => {
  const block = packBlock(cells(5, 3, 2));
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(9), fc.nat(block.length - 1)), fc.nat(255)), { maxLength: 3 });
  const outcomes = new Set<string>();
  fc.assert(
    fc.property(edits, fc.oneof(fc.constant(block.length), fc.nat(block.length)), (changes, length) => {
      const spoilt = Buffer.from(block);
      for (const [at, byte] of changes) spoilt[at] = byte;
      try {
        const { count, planes } = unpackBlock(spoilt.subarray(0, length), prefix);
        const sound = planes.every(
          (plane) => plane.length === count * WIDTH && plane.every((half) => (half & 0x7c00) !== 0x7c00),
        );
        outcomes.add(sound ? "sound" : "unsound");
      } catch (error) {
        outcomes.add((error as { code: string }).code);
      }
    }),
    { seed: 2, numRuns: 500 },
  );
  expect(outcomes).toEqual(new Set(["sound", "DAMAGED", "NEWER_FORMAT"]));
});

test("a block's size is known beforehand, and is about half of its cells'", () => {
  expect(packBlock(cells(5, 30, 3)).length).toBe(blockBytes(30, prefix));
  expect(blockBytes(30, prefix)).toBeLessThan(0.52 * 30 * 4 * WIDTH * 2);
});

test("cells that are joined into a state can be cut out of it again", () => {
  const note = cells(5, 3, 4);
  const state = Buffer.concat(
    stateOf([prefix, note]).map((piece) => new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength)),
  );
  expect(parseState(state, 5)).toEqual(note);
  expect(() => parseState(state.subarray(0, -2), 5)).toThrow(/not one of plain full attention/);
});
