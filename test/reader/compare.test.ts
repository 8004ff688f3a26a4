import fc from "fast-check";
import { expect, test } from "vitest";
import { areAlike, compareAmounts, compareTimes } from "../../reader/notes/compare/measures.ts";
import { pairsIn } from "../../reader/notes/compare/pair.ts";

const things = ["Tarn", "Holm"];

test.each([
  ["Which is older, Tarn or Holm?", { comparison: { kind: "time", sign: -1 }, wantsYesOrNo: false }],
  ["Which shipped more recently: Tarn or Holm", { comparison: { kind: "time", sign: 1, event: "shipped" } }],
  ["Between Tarn and Holm, which failed first?", { comparison: { kind: "time", sign: -1, event: "failed" } }],
  ["Which of Tarn and Holm has fewer rooms?", { comparison: { kind: "amount", sign: -1, noun: "rooms" } }],
  ["Was Tarn or Holm built later?", { comparison: { kind: "time", sign: 1, event: "built" } }],
  ["Is Tarn taller than Holm?", { comparison: { kind: "amount", sign: 1 }, wantsYesOrNo: true }],
  ["Does Tarn run on the same host as Holm?", { comparison: { kind: "same", sign: 1, attribute: "host" } }],
  ["Are Tarn and Holm in different racks?", { comparison: { kind: "same", sign: -1 } }],
  ["Are Tarn and Holm both encrypted?", { comparison: { kind: "both", predicate: "encrypted" } }],
  ["Which dog has the older owner, Tarn or Holm?", { comparison: { kind: "time", sign: -1 }, role: "owner" }],
  ["Are the owners of Tarn and Holm from the same town?", { comparison: { kind: "same" }, role: "owners" }],
])("%s is a comparison", (question, expected) => {
  expect(pairsIn(question)[0]).toMatchObject({ things, ...expected });
});

test.each(["Is the road open or closed?", "What was written after Tarn and Holm?", "Who arrived first?"])(
  "%s is none",
  (question) => expect(pairsIn(question)).toEqual([]),
);

test("a name that holds a joiner gives a reading for each", () => {
  expect(pairsIn("Are Salt and Pepper and Holm in the same town?").map((pair) => pair.things)).toEqual([
    ["Salt", "Pepper and Holm"],
    ["Salt and Pepper", "Holm"],
  ]);
});

test.each([
  ["24 August 1886", "1912", -1],
  ["March 3, 1950", "2 February 1950", 1],
  ["2025-03-01 09:15", "2025-03-01 11:40", -1],
  ["at 09:15", "at 08:50", 1],
  ["44 BC", "c. 120", -1],
  ["1950", "May 1950", undefined],
  ["Monday", "soon", undefined],
  ["2 days ago", "5 days ago", undefined],
  ["tomorrow", "yesterday", undefined],
  ["300 years ago", "150 years ago", undefined],
  ["12.03.2024", "11.01.2025", -1],
  ["May 12", "April 20", 1],
  ["3/4/24", "1/2/25", -1],
  ["03/04/2025", "05/01/2025", undefined],
  ["25/03/2025", "14/04/2025", -1],
  ["09:00 UTC", "10:00 CEST", undefined],
  ["09:00 UTC", "10:00 UTC", -1],
])("the time %s beside %s is %s", (a, b, order) => {
  expect([compareTimes(a, b), compareTimes(b, a)]).toEqual([order, order && -order]);
});

test.each([
  ["1,200 litres", "950 litres", 1],
  ["2.5 million", "900,000", 1],
  ["seven", "12 rooms", -1],
  ["fourteen", "five", 1],
  ["-4 °C", "2 °C", -1],
  ["40 GB", "2 TB", undefined],
  ["$5", "€7", undefined],
  ["many", "3", undefined],
  ["−4 °C", "2 °C", -1],
  ["minus 4 degrees", "2 degrees", -1],
  ["5k", "900", undefined],
  ["two dozen", "10", undefined],
  ["1 200 kg", "950 kg", undefined],
  ["1:45", "1:30", 1],
  ["1:02:03", "45:10", undefined],
  ["95 m", "120", -1],
  ["5 ft 11", "5 ft 9", undefined],
  ["$10 a month", "$50 a year", undefined],
  ["$10 per month", "$12 per month", -1],
])("the amount %s beside %s is %s", (a, b, order) => {
  expect([compareAmounts(a, b), compareAmounts(b, a)]).toEqual([order, order && -order]);
});

test("amounts compare as their numbers do, however they are grouped", () => {
  const amount = fc.integer({ min: -1e9, max: 1e9 });
  fc.assert(
    fc.property(amount, amount, (a, b) => {
      expect(compareAmounts(`${a.toLocaleString("en")} kg`, `about ${b} kg`)).toBe(Math.sign(a - b));
    }),
    { seed: 7 },
  );
});

test.each([
  ["Iran", "Iranian", true],
  ["the host b12", "b12", true],
  ["host b12", "host b13", false],
  ["Lake Erie", "Lake Huron", false],
  ["York", "New York", false],
  ["New York", "Queens, New York City", true],
  ["Canadian", "American-Canadian", true],
  ["Austria", "Australia", false],
])("%s and %s are alike: %s", (a, b, alike) => {
  expect(areAlike(a, b, "Are they on the same host?")).toBe(alike);
});
