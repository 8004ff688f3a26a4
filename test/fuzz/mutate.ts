import fc from "fast-check";
import { expect } from "vitest";
import { MasreadError } from "../../errors.ts";

/** `FUZZ_SCALE=100 npx vitest run test/fuzz` goes on from the same seeds. */
const runs = (usual: number) => usual * Number(process.env["FUZZ_SCALE"] ?? 1);

/** The edges of lengths and digits, and the type bytes of MessagePack's containers and extensions. */
const TELLING = [0, 1, 0x2d, 0x30, 0x39, 0x7f, 0x80, 0x91, 0xc1, 0xc6, 0xc7, 0xcf, 0xd4, 0xdb, 0xdd, 0xdf, 0xff];
const byte = fc.oneof(fc.constantFrom(...TELLING), fc.noBias(fc.nat(255)));
const some = (maxLength: number) => fc.array(byte, { minLength: 1, maxLength }).map((bytes) => Buffer.from(bytes));

/** Copies of `whole` in which bytes before `span` are overwritten, put in or taken out, or which are cut short there. */
export function mutants(whole: Uint8Array, count: number, span = whole.length): Buffer[] {
  const how = fc.constantFrom("overwrite", "overwrite", "overwrite", "insert", "delete", "cut");
  const edits = fc.array(fc.tuple(how, fc.noBias(fc.nat(span - 1)), fc.oneof(some(1), some(5))), {
    minLength: 1,
    maxLength: 2,
  });
  return fc.sample(edits, { seed: whole.length, numRuns: runs(count) }).map((list) =>
    list.reduce((bytes, [edit, at, given]) => {
      const put = edit === "overwrite" || edit === "insert" ? [given] : [];
      const rest = edit === "cut" ? [] : [bytes.subarray(at + (edit === "insert" ? 0 : given.length))];
      return Buffer.concat([bytes.subarray(0, at), ...put, ...rest]);
    }, Buffer.from(whole)),
  );
}

/** Gives each input to `parse`, which must take it or refuse it with one of our codes. Returns what came up. */
export async function outcomesOf(inputs: Buffer[], parse: (bytes: Buffer) => unknown) {
  const outcomes = new Set<string>();
  for (const input of inputs) {
    try {
      await parse(input);
      outcomes.add("taken");
    } catch (error) {
      expect(error, `for ${input.toString("hex", 0, 300)}`).toBeInstanceOf(MasreadError);
      outcomes.add((error as MasreadError).code);
    }
  }
  return [...outcomes].sort();
}
