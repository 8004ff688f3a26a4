export { MasreadError } from "./errors.ts";
export type { ErrorCode } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export * from "./memory/index.ts";
export type { CallOptions, Progress } from "./progress.ts";
export { compareRuns, draftExercise, renderReport, replay } from "./replay/index.ts";
export type {
  Comparison,
  DraftOptions,
  ExerciseInput,
  ReplayOptions,
  ReplayResult,
  Stage,
  Trial,
} from "./replay/index.ts";
