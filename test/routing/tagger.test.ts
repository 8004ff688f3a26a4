import fc from "fast-check";
import { expect, it } from "vitest";
import { compareWords, Tagger } from "../../routing/index.ts";
import { Keys } from "../../store/index.ts";
import { Sidecar } from "../../store/kinds.ts";
import { SECRET } from "./replica.ts";

const tagger = new Tagger(new Keys(SECRET));
const sidecarOf = (text: string) => tagger.sidecar({ text });
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "grapheme" }), fc.string(), fc.lorem());

it("gives any text a valid sidecar that supports it, whatever was tagged before", () => {
  const law = fc.property(anyText, anyText, (text, subject) => {
    const sidecar = Sidecar.parse(tagger.sidecar({ text, subject }));
    expect(new Tagger(new Keys(SECRET)).sidecar({ text, subject })).toEqual(sidecar);
    expect(tagger.support(text, [sidecar])).toBe(1);
  });
  fc.assert(law, { seed: 1, numRuns: 200 });
});

it("tags composed and decomposed text alike", () => {
  const law = fc.property(anyText, (text) => {
    expect(sidecarOf(text.normalize("NFD"))).toEqual(sidecarOf(text.normalize("NFC")));
  });
  fc.assert(law, { seed: 2, numRuns: 300 });
});

it("shares no tag with a store that has another key", () => {
  const text = "Pump 7 at /srv/plant/north is offline.";
  const foreign = new Tagger(new Keys(new Uint8Array(32))).sidecar({ text });
  expect(foreign.tags.length).toBeGreaterThan(5);
  expect(sidecarOf(text).tags.filter((tag) => foreign.tags.includes(tag))).toEqual([]);
});

it.each(["a", "1.", "1,000", "x-", "\u0301\u0323", "泵", "aB", " "])(
  "keeps the sidecar of a long run of %j small",
  (unit) => {
    expect(sidecarOf(unit.repeat(20_000)).tags.length).toBeLessThan(30);
  },
);

it("measures how much of an answer the notes hold between them", () => {
  const notes = [sidecarOf("Kelendb listens on port 5432."), sidecarOf("Ines owns billing.")];
  expect(tagger.support("Ines, on port 5432", notes)).toBe(1);
  expect(tagger.support("port 771", notes)).toBe(0.5);
  expect(tagger.support("it is", [])).toBe(1);
});

it.each([
  ["Road 5 is open", "Road 5 is closed", [1, 1, 2]],
  ["Road 5 is open", "road 5 isn't open", [0, 1, 3]],
  ["We run v3.10.2", "We run v4.0.1", [1, 1, 1]],
])("counts the words by which %j and %j differ", (a, b, [onlyA, onlyB, shared]) => {
  expect(compareWords(sidecarOf(a), sidecarOf(b))).toEqual({ onlyA, onlyB, shared });
});
