import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { detect, DETECTORS } from "../../../writers/series/index.ts";
import { draws, MINUTE, pointsOf, START, wave } from "./synthetic.ts";

const at = (i: number, step = 5 * MINUTE) => START + i * step;

/** Noise with spikes, plateaus and stuck stretches at random. */
function eventful(seed: number) {
  const { normal, uniform } = draws(seed);
  let event = { until: 0, by: 0, stuck: false };
  return pointsOf(1500, (i) => {
    if (i > event.until && uniform() < 0.006) {
      event = { until: i + Math.floor(uniform() ** 3 * 150), by: 30 * (uniform() - 0.5), stuck: uniform() < 0.3 };
    }
    return i > event.until ? normal() : event.by + (event.stuck ? 0 : normal());
  });
}

describe.each(DETECTORS)("the %s detector", (detector) => {
  it("finds one planted spike or drop in a short log, with its exact time and value", () => {
    const logs = fc.record({ seed: fc.nat(), length: fc.integer({ min: 60, max: 500 }), sign: fc.constantFrom(1, -1) });
    const property = fc.property(logs, fc.integer({ min: 8, max: 200 }), ({ seed, length, sign }, sigmas) => {
      const { normal, uniform } = draws(seed);
      const peak = 20 + Math.floor(uniform() * (length - 20));
      const value = 50 + sign * sigmas * 2;
      const points = pointsOf(length, (i) => (i === peak ? value : 50 + 2 * normal()));
      expect(detect(points, detector)).toMatchObject([
        { kind: sign > 0 ? "spike" : "drop", time: at(peak), value, usual: expect.closeTo(50, -0.9) },
      ]);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it("finds each of several spikes, also after a larger one", () => {
    const { normal } = draws(2);
    const spikes = new Map([
      [70, 1e38],
      [160, 10],
      [300, -12],
      [420, 10],
    ]);
    const found = detect(
      pointsOf(500, (i) => spikes.get(i) ?? normal()),
      detector,
    );
    expect(found.map(({ time, value }) => [time, value])).toEqual([...spikes].map(([i, value]) => [at(i), value]));
  });

  it("gives one finding for a spike that is several points wide", () => {
    const { normal } = draws(3);
    const points = pointsOf(400, (i) => [14, 20, 30, 22, 15][i - 200] ?? normal());
    expect(detect(points, detector)).toMatchObject([{ start: at(200), time: at(202), end: at(204), value: 30 }]);
  });

  it("refuses points that are not finite or not in order", () => {
    expect(() =>
      detect(
        pointsOf(100, () => NaN),
        detector,
      ),
    ).toThrow(/not finite/);
    expect(() => detect(pointsOf(100, () => 1).reverse(), detector)).toThrow(/out of order/);
  });

  it("marks what it finds in a series shorter than its warm-up as open", () => {
    const { normal } = draws(4);
    expect(
      detect(
        pointsOf(30, (i) => (i === 10 ? 40 : normal())),
        detector,
      ),
    ).toMatchObject([{ value: 40, open: true }]);
  });

  it.each<[string, (draw: ReturnType<typeof draws>, i: number) => number]>([
    ["Gaussian noise", ({ normal }) => normal()],
    ["a daily wave", ({ normal }, i) => wave(i, 288) + normal()],
    ["a wave with no noise", (_, i) => wave(i, 288)],
    ["a steady trend", ({ normal }, i) => i / 10 + normal()],
    ["a trend with no noise", (_, i) => i * 0.1],
    ["a counter that is mostly zero", ({ poisson }) => poisson(0.05)],
    ["a constant", () => 4.2],
  ])("finds nothing in %s", (_, valueAt) => {
    const draw = draws(5);
    expect(
      detect(
        pointsOf(20_000, (i) => valueAt(draw, i)),
        detector,
      ),
    ).toEqual([]);
  });

  it("keeps every closed finding when the series grows, and knows of none before it starts", () => {
    let closed = 0;
    const property = fc.property(fc.nat(), fc.integer({ min: 12, max: 1499 }), (seed, cut) => {
      const points = eventful(seed);
      const grown = detect(points, detector);
      const early = detect(points.slice(0, cut), detector).filter(({ open }) => !open);
      closed += early.length;
      expect(grown).toEqual(expect.arrayContaining(early));
      for (const { start, time, end, detectedAt } of grown) {
        expect(start).toBeLessThanOrEqual(Math.min(time, detectedAt));
        expect(time).toBeLessThanOrEqual(end);
      }
    });
    fc.assert(property, { seed: 6, numRuns: 40 });
    expect(closed).toBeGreaterThan(40);
  });

  it("gives an event its start from the points up to its detection alone", () => {
    const known = Array.from({ length: 12 }, (_, i) => i).flatMap((seed) => {
      const points = eventful(seed);
      return detect(points, detector).map(({ start, detectedAt }) => {
        const then = detect(
          points.filter(({ time }) => time <= detectedAt),
          detector,
        );
        return then.some((anomaly) => anomaly.start === start);
      });
    });
    expect(known.length).toBeGreaterThan(10);
    expect(known).not.toContain(false);
  });
});

describe("the streaming detector", () => {
  it.each([40, 150, 900])("reports a shift in level at point %i once", (from) => {
    const { normal } = draws(7);
    expect(detect(pointsOf(2000, (i) => normal() + (i >= from ? 10 : 0)))).toMatchObject([
      { kind: "rise in level", start: at(from), value: expect.closeTo(10, -0.3), open: false },
    ]);
  });

  it("finds a shift that no single point gives away", () => {
    const { normal } = draws(8);
    expect(detect(pointsOf(2000, (i) => normal() - (i >= 900 ? 3 : 0)))).toMatchObject([{ kind: "fall in level" }]);
  });

  it("still finds a spike and a plateau soon after a shift", () => {
    const { normal } = draws(16);
    const above = (i: number) => (i >= 100 ? 10 : 0) + (i === 220 ? 10 : 0) + (i >= 350 && i < 380 ? 12 : 0);
    const found = detect(pointsOf(500, (i) => above(i) + normal(), 1000));
    expect(found.map(({ start }) => start)).toEqual([100, 220, 350].map((i) => at(i, 1000)));
  });

  it("takes the return from a plateau for the end of the same event", () => {
    const { normal } = draws(9);
    expect(detect(pointsOf(2000, (i) => normal() + (i >= 700 && i < 900 ? 10 : 0)))).toHaveLength(1);
  });

  it.each([0.25, -50])("reports a sensor stuck at %d once, from its first point to its last", (value) => {
    const { normal } = draws(10);
    expect(detect(pointsOf(2000, (i) => (i >= 700 && i < 800 ? value : normal())))).toMatchObject([
      { kind: "flat line", start: at(700), end: at(799), value, open: false },
    ]);
  });

  it.each([
    [288, 5 * MINUTE],
    [50, 1000],
    [7, 1440 * MINUTE],
    [4320, 20_000],
  ])("finds the missing crest of a pattern of %i points, at a step of %i ms", (period, step) => {
    const { normal } = draws(11);
    const turn = Math.max(5, Math.ceil(300 / period));
    const isMissing = (i: number) => i >= turn * period && i < (turn + 0.5) * period;
    const found = detect(pointsOf((turn + 4) * period, (i) => (isMissing(i) ? 0 : wave(i, period)) + normal(), step));
    expect(found).toMatchObject([{ kind: "broken pattern" }]);
    expect(isMissing(((found[0]?.time ?? 0) - START) / step)).toBe(true);
  });

  it("finds a spike that stays within the range of a trend or a wave", () => {
    const { normal } = draws(12);
    for (const base of [(i: number) => i * 0.3, (i: number) => wave(i, 288)]) {
      const points = pointsOf(400, (i) => base(i) + (i === 200 ? 10 : normal()));
      expect(detect(points)).toMatchObject([{ kind: "spike", time: at(200) }]);
    }
  });

  it("finds nothing in office hours, not even on the first morning", () => {
    const { normal } = draws(13);
    expect(detect(pointsOf(4000, (i) => (i % 288 >= 108 && i % 288 < 216 ? 80 : 20) + normal()))).toEqual([]);
  });

  it("finds nothing in noise with a heavy tail, or in a busy counter", () => {
    const { laplace, poisson } = draws(14);
    expect(detect(pointsOf(50_000, laplace))).toEqual([]);
    expect(detect(pointsOf(50_000, () => poisson(3)))).toEqual([]);
  });

  it("does not take a gap in a trend for a jump", () => {
    const { normal } = draws(15);
    expect(detect(pointsOf(1500, (i) => i / 2 + normal()).toSpliced(800, 100))).toEqual([]);
  });
});
