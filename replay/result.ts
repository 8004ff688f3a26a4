import type { FindingView } from "../memory/index.ts";
import type { Point } from "../writers/index.ts";
import type { Control } from "./exercise.ts";
import { STAGES } from "./judge.ts";
import type { Stage, TrialTrace } from "./judge.ts";
import type { Truth } from "./logs.ts";

/** A plot is about this many pixels wide. */
const PLOT_COLUMNS = 400;

export interface Score {
  passed: number;
  total: number;
}

/** One question about one true anomaly, at one level of contamination. */
export interface Trial {
  series: string;
  /** The start of the true window, in ISO 8601. */
  anomaly: string;
  contamination: number;
  question: string;
  expected: string | null;
  answer: string | null;
  /** The first stage that failed. */
  miss?: Stage;
  trace?: TrialTrace;
}

export interface PlottedSeries {
  name: string;
  /** Time and value. A long series keeps the lowest and highest point of each stretch. */
  points: [number, number][];
  truths: Omit<Truth, "series">[];
  findings: FindingView[];
}

export interface ReplayResult {
  seed: number;
  model: string;
  /** `writer` counts true anomalies. Each other stage counts the trials that are still right after it. */
  stages: Record<Exclude<Stage, "composition"> | "answer", Score>;
  /** Findings outside every true window. */
  falseFindings: number;
  /** How often each control reached the finding (`raw-log`, `timestamp-only`) or gave its answer (the other two). */
  controls: Partial<
    Record<
      Control,
      { hits: number; total: number; /** Of `wrong-mask`: it gave the masked finding's own answer. */ other?: number }
    >
  >;
  trials: Trial[];
  series: PlottedSeries[];
}

export function scoreStages(writer: Score, trials: Trial[]): ReplayResult["stages"] {
  const after = (stage: Stage): Score => ({
    passed: trials.filter(({ miss }) => !miss || STAGES.indexOf(miss) > STAGES.indexOf(stage)).length,
    total: trials.length,
  });
  return {
    writer,
    convergence: after("convergence"),
    routing: after("routing"),
    addressing: after("addressing"),
    recovery: after("recovery"),
    isolation: after("isolation"),
    answer: after("composition"),
  };
}

export function thinned(points: Point[]): [number, number][] {
  const stride = Math.ceil(points.length / PLOT_COLUMNS);
  const kept: Point[] = [];
  for (let from = 0; from < points.length; from += stride) {
    const stretch = points.slice(from, from + stride);
    const extremes = [
      stretch.reduce((a, b) => (b.value < a.value ? b : a)),
      stretch.reduce((a, b) => (b.value > a.value ? b : a)),
    ];
    kept.push(...[...new Set(extremes)].sort((a, b) => a.time - b.time));
  }
  return kept.map(({ time, value }) => [time, value]);
}
