import { describe, expect, it } from "vitest";
import { type Labels, normalised, tally } from "../../../bench/nab-score.ts";

const labels: Labels = {
  rows: 2000,
  windows: [
    [500, 599],
    [1500, 1599],
  ],
};

describe("the NAB scorer", () => {
  it("gives 0 for no detections and 100 for the first row of each window", () => {
    expect(normalised(tally(labels, []))).toBe(0);
    expect(normalised(tally(labels, [500, 1500]))).toBe(100);
  });

  it("counts only the earliest detection in a window, and a late one for less", () => {
    expect(tally(labels, [590, 550, 1500]).raw).toBeCloseTo(1 + 0.84828 / 0.98661, 4);
  });

  it("charges nothing in probation, little just after a window, and 0.11 elsewhere", () => {
    const cost = (row: number) => -2 - tally(labels, [row]).raw;
    expect([299, 300, 600, 1400].map(cost)).toEqual([0, 0.11, 0.003, 0.11].map((value) => expect.closeTo(value, 3)));
  });
});
