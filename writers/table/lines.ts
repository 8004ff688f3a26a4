import { LIMITS } from "../../limits.ts";
import { pastLimit } from "./faults.ts";

export const LINE_END = /\r\n?|\n/;

/**
 * An input is judged on this many lines and rows, however many have arrived, so that a pipe reads the same as a file.
 * Of very long ones, fewer must do.
 */
export const SAMPLE = { rows: 50, bytes: 4 * 2 ** 20 };

/** Consecutive whole lines. Work is handed on a run at a time, because an `await` costs more than parsing a row. */
export class LineRun {
  /** The lines with their endings. */
  readonly text: string;
  /** The number of the first line, counting from 1. */
  readonly line: number;
  /** Whether every line ends with a line feed, and at no other place. */
  readonly isRegular: boolean;
  readonly count: number;
  private split: string[] | undefined;

  constructor(text: string, line: number) {
    this.text = text;
    this.line = line;
    this.isRegular = text.endsWith("\n") && !(text.includes("\r") && /\r(?!\n)/.test(text));
    this.count = this.isRegular ? countLineFeeds(text) : this.lines.length;
  }

  /** Made only when asked for: a plain table is read faster without them. */
  get lines(): string[] {
    if (this.split) return this.split;
    this.split = this.text.split(this.text.includes("\r") ? LINE_END : "\n");
    if (this.split.at(-1) === "") this.split.pop();
    return this.split;
  }

  /** False only for the input's last run, if no line break follows its last line. */
  get isEnded(): boolean {
    return this.text.endsWith("\n") || this.text.endsWith("\r");
  }
}

export function countLineFeeds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** What is left of a run from the line numbered `line`. */
export function runFrom(run: LineRun, line: number): LineRun {
  const ends = new RegExp(LINE_END, "g");
  for (let at = run.line; at < line; at++) if (!ends.test(run.text)) return new LineRun("", line);
  return new LineRun(run.text.slice(ends.lastIndex), line);
}

export async function* readLines(chunks: AsyncIterable<string>, name: string): AsyncGenerator<LineRun> {
  let line = 1;
  let partial = "";
  let partialBytes = 0;
  for await (const chunk of chunks) {
    // A CR at the very end may be the first half of a CRLF.
    const end = Math.max(chunk.lastIndexOf("\n"), chunk.slice(0, -1).lastIndexOf("\r")) + 1;
    if (partialBytes + (end > 0 ? chunk.search(LINE_END) : chunk.length) > LIMITS.textBytes) {
      throw pastLimit(name, line, LIMITS.textBytes, "MiB in one line. Split it up.");
    }
    if (end > 0) {
      const run = new LineRun(partial + chunk.slice(0, end), line);
      line += run.count;
      partial = "";
      partialBytes = 0;
      yield run;
    }
    partial += chunk.slice(end);
    partialBytes += Buffer.byteLength(chunk.slice(end));
  }
  if (partial !== "") yield new LineRun(partial, line);
}

/** The lines of the sample, and whatever came with them. */
export async function readStart(runs: AsyncGenerator<LineRun>): Promise<LineRun | undefined> {
  let text = "";
  let line: number | undefined;
  for (let filled = 0; filled <= SAMPLE.rows && text.length < SAMPLE.bytes;) {
    const { done, value: run } = await runs.next();
    if (done) break;
    filled += run.lines.filter((own) => own.trim() !== "").length;
    if (filled === 0) continue;
    line ??= run.line;
    text += run.text;
  }
  return line === undefined ? undefined : new LineRun(text, line);
}
