import type { NoteId } from "../store/index.ts";

export const READ_MODES = ["masked", "restate", "colocated", "text"] as const;
export type ReadMode = (typeof READ_MODES)[number];

/** One use of the model, or the code's use of its results. */
export interface Step {
  /**
   * `read` puts a question to blocks, `restate` recovers a note's text, and `compose` answers from recovered text.
   * `combine` is code, which compares or lists what was read.
   */
  stage: "read" | "restate" | "compose" | "combine";
  /** Present when it was not the user's question, but a part of it. */
  question?: string;
  /** The notes whose blocks the model could attend to. */
  mask: string[];
  /** What the model was given as text, besides the question. */
  given?: string;
  text: string;
  /** Absent where the model did not run: for `combine`, and a restatement that came from the cache. */
  confidence?: number;
  promptTokens: number;
  evaluatedTokens: number;
  ms: number;
  /** The part of `ms` that the model spent on those tokens. */
  modelMs: number;
  /** Why the text was not taken as an answer. */
  rejected?: string;
}

export interface RoutedTrace {
  id: string;
  score: number;
  /** Its cosine with the question, where both have a vector. */
  similarity?: number;
  /** The words of the question that the note holds. */
  matched: string[];
  /** The hop of the walk that reached it. */
  via?: { from: NoteId; link: string };
}

/** How an answer came about, by stage. */
export interface Trace {
  read: ReadMode;
  /** `damaged` lists the notes that had to be left out, if there are any. */
  routing: { terms: string[]; notes: RoutedTrace[]; chain: string[]; damaged?: string[]; ms: number };
  /** The time spent on loading the model. */
  loadMs: number;
  /** Where each block came from. `encoded` means that it was made from its source just now. */
  blocks: { note: string; from: "disk" | "relay" | "encoded"; tokens: number; ms: number }[];
  steps: Step[];
  /** Why there is no answer. */
  reason?: string;
  evaluatedTokens: number;
  ms: number;
}
