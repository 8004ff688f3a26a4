/** The file that describes an exercise. */
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { REPLAY_LIMITS } from "../limits.ts";
import { DETECTORS, readYaml, SeriesSettings } from "../writers/index.ts";

export const CONTROLS = ["raw-log", "timestamp-only", "wrong-mask", "colocated"] as const;
export type Control = (typeof CONTROLS)[number];

const YAML_LIMITS = { bytes: REPLAY_LIMITS.exerciseBytes, depth: REPLAY_LIMITS.exerciseDepth };

const Time = z.union([z.string(), z.number()]).transform(String);
const Chance = z.number().min(0).max(1).default(0);

const Anomaly = z
  .strictObject({ time: Time, from: Time, to: Time, value: z.number(), series: z.string() })
  .partial()
  .refine(({ time, from, to }) => (time ? !from && !to : from && to), "give either time, or from and to");

const FileLog = z.strictObject({
  file: z.string(),
  ...SeriesSettings.shape,
  anomalies: z.array(Anomaly).default([]),
});
export type FileLog = z.infer<typeof FileLog>;

const Question = z.string().includes("{series}", { error: "must hold {series}" });
const Wording = z.preprocess(
  (wording) => (typeof wording === "string" ? { question: wording } : wording),
  z.strictObject({ question: Question, expect: z.enum(["value", "time"]).default("value") }),
);
export type Wording = z.infer<typeof Wording>;

export const DEFAULT_WORDINGS: Wording[] = [
  { question: "What was the peak value of the anomaly in {series}?", expect: "value" },
  { question: "Which value did the outlier in {series} reach?", expect: "value" },
  { question: "There was an unusual reading in {series}. What was its value?", expect: "value" },
  { question: "When did the anomaly in {series} peak?", expect: "time" },
];

const Exercise = z
  .strictObject({
    seed: z.int().nonnegative().default(1),
    model: z.string().optional(),
    detector: z.enum(DETECTORS).default("streaming"),
    logs: z.array(FileLog).max(REPLAY_LIMITS.logs).default([]),
    /** How many logs to generate, each with one planted anomaly. */
    generate: z.int().min(0).max(REPLAY_LIMITS.generatedLogs).default(0),
    writers: z.int().min(1).max(REPLAY_LIMITS.writers).default(3),
    /** The numbers of unrelated fragments in the store. */
    contamination: z.array(z.int().min(0).max(REPLAY_LIMITS.contamination)).min(1).default([0]),
    wordings: z.array(Wording).min(1).default(DEFAULT_WORDINGS),
    delivery: z
      .strictObject({
        order: z.enum(["listed", "reversed", "shuffled"]).default("shuffled"),
        repeat: Chance,
        interrupt: Chance,
        lose: Chance,
      })
      .prefault({}),
    controls: z.array(z.enum(CONTROLS)).default([]),
  })
  .refine(({ logs, generate }) => logs.length + generate > 0, "give logs, or a number to generate");

export type ExerciseInput = z.input<typeof Exercise>;
export type Exercise = z.infer<typeof Exercise>;

/** 20 logs, 3 levels of contamination and 4 wordings, as in the published exercise. */
const BUILT_IN: ExerciseInput = {
  generate: 20,
  writers: 4,
  contamination: [0, 20, 80],
  delivery: { repeat: 0.5, interrupt: 0.5 },
  controls: [...CONTROLS],
};

/** Paths in a file are from that file's folder. */
export async function loadExercise(source: string | ExerciseInput = BUILT_IN): Promise<Exercise> {
  const isFile = typeof source === "string";
  const { data: exercise, error } = Exercise.safeParse(isFile ? ((await readYaml(source, YAML_LIMITS)) ?? {}) : source);
  if (!exercise) {
    const { path, message } = error.issues[0]!;
    throw new MasreadError(
      "INVALID_INPUT",
      `${isFile ? source : "The exercise"}${path.length > 0 ? `, at ${path.join(".")}` : ""}: ${message}`,
    );
  }
  return {
    ...exercise,
    logs: exercise.logs.map((log) => ({ ...log, file: resolve(isFile ? dirname(source) : "", log.file) })),
    contamination: [...new Set(exercise.contamination)].sort((a, b) => a - b),
  };
}
