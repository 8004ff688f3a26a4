import { LIMITS } from "../../limits.ts";
import { type Bytes, decodeText, tooLong } from "./text.ts";

export const LINE_END = /\r\n?|\n/;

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
    let feeds = 0;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) feeds++;
    this.count = this.isRegular ? feeds : this.lines.length;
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

/** What is left of a run from the line numbered `line`. */
export function runFrom(run: LineRun, line: number): LineRun {
  const ends = new RegExp(LINE_END, "g");
  for (let at = run.line; at < line; at++) if (!ends.test(run.text)) return new LineRun("", line);
  return new LineRun(run.text.slice(ends.lastIndex), line);
}

export async function* readLines(bytes: Bytes, name: string, mayBeCut = false): AsyncGenerator<LineRun> {
  let line = 1;
  let partial = "";
  let partialBytes = 0;
  for await (const chunk of decodeText(bytes, name, mayBeCut)) {
    // A CR at the very end may be the first half of a CRLF.
    const end = Math.max(chunk.lastIndexOf("\n"), chunk.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) {
      const run = new LineRun(partial + chunk.slice(0, end), line);
      line += run.count;
      partial = "";
      partialBytes = 0;
      yield run;
    }
    partial += chunk.slice(end);
    partialBytes += Buffer.byteLength(chunk.slice(end));
    if (partialBytes > LIMITS.textBytes) throw tooLong(name, line);
  }
  if (partial !== "") yield new LineRun(partial, line);
}
