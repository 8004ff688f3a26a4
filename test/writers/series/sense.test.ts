import { join } from "node:path";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { detect, senseInputs, type SeriesEvent } from "../../../writers/series/index.ts";
import { tempFolder } from "../../fixtures.ts";
import { draws, pointsOf, rowsOf } from "./synthetic.ts";

const { normal } = draws(1);
const points = pointsOf(4000, (i) => (i === 100 ? 30 : i >= 700 && i < 800 ? 0.5 : normal()));
const rows = rowsOf(points);

async function senseFile(lines: string[]) {
  const events: SeriesEvent[] = [];
  const file = join(tempFolder({ "pump.csv": `time,value\n${lines.join("")}` }), "pump.csv");
  for await (const event of senseInputs([file])) events.push({ ...event, file: "" });
  return events;
}

describe("senseInputs", () => {
  const expected = detect(points).map((anomaly) => ({ ...anomaly, series: "pump", file: "" }));

  it("yields each event of a file once", async () => {
    expect(expected.map(({ kind }) => kind)).toEqual(["spike", "flat line"]);
    expect(await senseFile(rows)).toEqual(expected);
  });

  it("gives the findings of the sorted file in any order of rows, and with rows repeated", async () => {
    expect(await senseFile(rows.toReversed())).toEqual(expected);
    expect(await senseFile([...rows.toSpliced(100, 1), ...rows.slice(90, 110)])).toEqual(expected);
    const shuffles = fc.shuffledSubarray(rows, { minLength: rows.length });
    await fc.assert(
      fc.asyncProperty(shuffles, async (lines) => {
        expect(await senseFile(lines)).toEqual(expected);
      }),
      { seed: 1, numRuns: 3, endOnFailure: true },
    );
  });

  it("yields a live stream's events while it is still open, a stuck sensor too", async () => {
    const stream = new PassThrough();
    const events = senseInputs([{ stream, name: "stdin" }], { series: "boiler" });
    stream.write(`time,value\n${rows.slice(0, 120).join("")}`);
    expect((await events.next()).value).toMatchObject({ series: "boiler", kind: "spike", value: 30, open: false });
    stream.write(rows.slice(120, 730).join(""));
    expect((await events.next()).value).toMatchObject({ kind: "flat line", start: points[700]?.time, open: true });
    stream.end(rows.slice(730, 900).join(""));
    expect((await events.next()).value).toMatchObject({ kind: "flat line", start: points[700]?.time, open: false });
    expect((await events.next()).done).toBe(true);
  });

  it("stops waiting for a silent stream when it is aborted", async () => {
    const stop = new AbortController();
    const stream = new PassThrough();
    stream.write("time,value\n");
    const options = { signal: stop.signal, onProgress: () => void setImmediate(() => stop.abort()) };
    await expect(senseInputs([{ stream, name: "stdin" }], options).next()).rejects.toMatchObject({ code: "ABORTED" });
  });
});
