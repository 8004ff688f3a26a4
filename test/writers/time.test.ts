import fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { parseTime, type TimeOptions } from "../../writers/time.ts";

const iso = (text: string, options?: TimeOptions) =>
  new Date(parseTime(text, { zone: "Europe/Berlin", ...options })).toISOString();

it.each([
  "2024-05-18T12:05:00Z",
  "2024-05-18T12:05:00.000000+00:00",
  "2024-05-18 17:35+0530",
  "2024-05-18 07:05:00 -05",
  "2024-05-18 12:05:00 +0000 UTC",
  "2024-05-18 14:05",
  "2024/5/18 2:05 PM",
  "18.05.2024, 14:05",
  "18/05/2024 14:05",
  "5/18/24 2:05\u202fp.m.",
  "18-May-24 14:05",
  "May 18th, 2024 at 2:05pm",
  "18. Mai 2024 14:05",
  "2024年5月18日 14:05",
  "Sat, 18 May 2024 12:05:00 GMT",
  "Sat May 18 08:05:00 EDT 2024",
  "Sat May 18 14:05:00 2024",
  "Sat May 18 2024 14:05:00 GMT+0200 (Central European Summer Time)",
  "[18/May/2024:12:05:00 +0000]",
  "20240518T120500Z",
  "202405181405",
  "1716033900",
  "1716033900.0",
  "1716033900000",
  "1716033900000000000",
])("reads %s", (text) => {
  expect(iso(text)).toBe("2024-05-18T12:05:00.000Z");
});

it.each([
  ["2024", "2024-01-01T00:00:00.000Z", "2024-12-31T23:59:59.999Z"],
  ["Feb 2024", "2024-02-01T00:00:00.000Z", "2024-02-29T23:59:59.999Z"],
  ["2024-05", "2024-05-01T00:00:00.000Z", "2024-05-31T23:59:59.999Z"],
  ["2024-05-18", "2024-05-18T00:00:00.000Z", "2024-05-18T23:59:59.999Z"],
  ["2024-05-18 12am", "2024-05-18T00:00:00.000Z", "2024-05-18T00:59:59.999Z"],
  ["2024-05-18 14:05", "2024-05-18T14:05:00.000Z", "2024-05-18T14:05:59.999Z"],
  ["2024-05-18 14:05:07,25", "2024-05-18T14:05:07.250Z", "2024-05-18T14:05:07.250Z"],
])("gives both ends of %s", (text, start, end) => {
  expect([iso(text, { zone: "UTC" }), iso(text, { zone: "UTC", end: true })]).toEqual([start, end]);
});

it("counts from now, in the zone", () => {
  vi.useFakeTimers({ now: Date.parse("2024-05-18T23:00:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  expect(iso("today")).toBe("2024-05-18T22:00:00.000Z");
  expect(iso("Yesterday", { end: true })).toBe("2024-05-18T21:59:59.999Z");
  expect(iso("yesterday at 14:05")).toBe("2024-05-18T12:05:00.000Z");
  expect(iso("0:30")).toBe("2024-05-18T22:30:00.000Z");
  expect(iso("2 hours ago")).toBe("2024-05-18T21:00:00.000Z");
  expect(iso("a week ago")).toBe("2024-05-11T23:00:00.000Z");
});

it("takes the first of an hour that comes twice", () => {
  expect(iso("2024-10-27 02:30")).toBe("2024-10-27T00:30:00.000Z");
});

it("refuses a date with two readings, unless it is told the order", () => {
  expect(() => iso("01/02/2024")).toThrow('"01/02/2024" is ambiguous. Write the date as 2024-02-01 or 2024-01-02.');
  expect(iso("01/02/2024", { zone: "UTC", order: "month-first" })).toBe("2024-01-02T00:00:00.000Z");
  expect(iso("02/02/2024", { zone: "UTC" })).toBe("2024-02-02T00:00:00.000Z");
});

it.each([
  "",
  "-",
  "soon",
  "monday",
  "42",
  "-2024",
  "2024.5",
  "45430.5",
  "May 18",
  "2023-02-29",
  "2024-02-30T00:00:00Z",
  "2024-04-31T00:00:00Z",
  "2024-05-18 25:00",
  "2024-05-18 14:05 CST",
  "2024-05-18 14:05 Asia/Tokyo",
  "2024-05-18 14",
  "99999999999 years ago",
])("refuses %j, naming it", (text) => {
  expect(() => parseTime(text)).toThrow(`"${text}" is not a time.`);
});

it("refuses an unknown zone", () => {
  expect(() => parseTime("2024", { zone: "Mars/Base" })).toThrow('"Mars/Base" is not a time zone');
});

it("reads back what JavaScript writes", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1e8, max: 4e9 }), (seconds) => {
      const date = new Date(seconds * 1000);
      for (const text of [date.toISOString(), date.toUTCString(), String(seconds), String(+date)]) {
        expect(parseTime(text)).toBe(+date);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
