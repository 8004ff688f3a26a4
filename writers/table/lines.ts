import { LIMITS } from "../../limits.ts";
import { type Bytes, decodeText, tooLong } from "./text.ts";

/** Consecutive whole lines. Work is handed on a run at a time, because an `await` costs more than parsing a row. */
export interface LineRun {
  /** The lines with their endings. */
  text: string;
  lines: string[];
  /** The number of the first line, counting from 1. */
  line: number;
}

export const LINE_END = /\r\n?|\n/;

export function lineRun(text: string, line: number): LineRun {
  const lines = text.includes("\r") ? text.split(LINE_END) : text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return { text, lines, line };
}

/** What is left of a run from the line numbered `line`. */
export function runFrom(run: LineRun, line: number): LineRun {
  const ends = new RegExp(LINE_END, "g");
  for (let at = run.line; at < line; at++) if (!ends.test(run.text)) return lineRun("", line);
  return lineRun(run.text.slice(ends.lastIndex), line);
}

export async function* readLines(bytes: Bytes, name: string): AsyncGenerator<LineRun> {
  let line = 1;
  let partial = "";
  let partialBytes = 0;
  for await (const chunk of decodeText(bytes, name)) {
    // A CR at the very end may be the first half of a CRLF.
    const end = Math.max(chunk.lastIndexOf("\n"), chunk.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) {
      const run = lineRun(partial + chunk.slice(0, end), line);
      line += run.lines.length;
      partial = "";
      partialBytes = 0;
      yield run;
    }
    partial += chunk.slice(end);
    partialBytes += Buffer.byteLength(chunk.slice(end));
    if (partialBytes > LIMITS.textBytes) throw tooLong(name, line);
  }
  if (partial !== "") yield lineRun(partial, line);
}
