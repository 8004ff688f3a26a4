/** How far one task of a long call has come. */
export interface Progress {
  task: string;
  done: number;
  total?: number;
  unit: "bytes" | "notes" | "fragments" | "rows" | "logs" | "questions";
}

/** What every long call takes. */
export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
