/** Everything random in an exercise. It all comes from the seed. */
import { createHash } from "node:crypto";
import type { Point } from "../writers/index.ts";

const PLACES = ["boiler", "turbine", "chiller", "conveyor", "kiln", "mixer", "dryer", "press", "lathe", "crane"];
const MEASURES = [
  "temperature",
  "pressure",
  "vibration",
  "current",
  "torque",
  "humidity",
  "voltage",
  "speed",
  "load",
  "flow",
];
const CHORES = [
  "was inspected",
  "was repainted",
  "got a new filter",
  "was cleaned",
  "was recalibrated",
  "got a spare belt",
];
const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"];

const POINTS = 240;
const STEP_MS = 60_000;
const FIRST_DAY = Date.UTC(2025, 2, 3);

/** Numbers from 0 up to 1. Each purpose has its own sequence, so that a resumed run draws what a whole one does. */
export function randomFor(seed: number, purpose: string): () => number {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed} ${purpose} ${drawn++}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

export function shuffled<Item>(items: Item[], random: () => number): Item[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** Names share their words on purpose: "kiln pressure" must not be taken for "kiln current" or "mixer pressure". */
function seriesName(index: number): string {
  return `${PLACES[index % 10]} ${MEASURES[(index + Math.floor(index / 10)) % 10]}`;
}

/** Gaussian noise around a level, with one spike or drop of 8 to 20 standard deviations. */
export function generateLog(seed: number, index: number): { series: string; points: Point[]; anomaly: Point } {
  const random = randomFor(seed, `log ${index}`);
  const gaussian = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const level = 20 + 900 * random();
  const spread = level * (0.01 + 0.02 * random());
  const start = FIRST_DAY + Math.floor(20 * 24 * random()) * 60 * STEP_MS;
  const planted = 70 + Math.floor((POINTS - 100) * random());
  const deviation = (random() < 0.7 ? 1 : -1) * (8 + 12 * random());
  const points = Array.from({ length: POINTS }, (_, i) => ({
    time: start + i * STEP_MS,
    value: Number((level + spread * (i === planted ? deviation : gaussian())).toFixed(1)),
  }));
  return { series: seriesName(index), points, anomaly: points[planted]! };
}

/** Notes that answer no question of the exercise. Every other one names a real series beside a value: a look-alike. */
export function unrelatedNotes(seed: number, count: number, series: string[]): { text: string; at: number }[] {
  const random = randomFor(seed, "contamination");
  const pick = (choices: string[]): string => choices[Math.floor(random() * choices.length)]!;
  return Array.from({ length: count }, (_, i) => ({
    text:
      i % 2 === 0
        ? `The target value of ${pick(series)} in plan ${i + 1} is ${(1000 * random()).toFixed(1)}.`
        : `The ${pick(PLACES)} in hall ${i + 1} ${pick(CHORES)} on ${pick(DAYS)}.`,
    at: FIRST_DAY + i * STEP_MS,
  }));
}
