import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { addAbortSignal, type Readable } from "node:stream";
import {
  decodeText,
  inputError,
  type OnBadLine,
  readTable,
  type Row,
  type TableFormat,
  tableFormatOf,
  unreadable,
} from "../../table/index.ts";
import type { ReadOptions } from "./options.ts";

/** A path, or a stream and what to call it. */
export type SeriesInput = string | { stream: Readable; name: string };

export interface Source {
  name: string;
  /** It can be read only once, and may never end. */
  live: boolean;
  /** Its rows from the start. The first batch has `SAMPLE_ROWS` or more, unless that is all there is. */
  open(onBadLine: OnBadLine): AsyncGenerator<Row[]>;
}

/** The columns are judged on this many rows, however many have arrived, so that a pipe reads the same as a file. */
export const SAMPLE_ROWS = 50;

/** They tell a header from the title rows above it. */
const USUAL_FIELDS = ["time", "timestamp", "date", "datetime", "value"];

export function nameOf(input: SeriesInput): string {
  return typeof input === "string" ? input : input.name;
}

export async function sourceOf(input: SeriesInput, options: ReadOptions): Promise<Source> {
  const name = nameOf(input);
  if (typeof input !== "string")
    return { name, live: true, open: (onBadLine) => readRows(input.stream, name, { ...options, onBadLine }) };
  const stats = await stat(input).catch((error: unknown) => {
    throw unreadable(name, error);
  });
  if (stats.isDirectory()) throw inputError(name, undefined, "this is a folder. Name the files in it.");
  const size = stats.isFile() ? stats.size : undefined;
  return {
    name,
    live: !stats.isFile(),
    open: (onBadLine) => readRows(createReadStream(input), name, { ...options, onBadLine }, size),
  };
}

async function* readRows(
  stream: Readable,
  name: string,
  options: ReadOptions & { onBadLine: OnBadLine },
  total?: number,
): AsyncGenerator<Row[]> {
  if (options.signal) addAbortSignal(options.signal, stream);
  const chunks = decodeText(counted(stream, name, options, total), name);
  try {
    let start = "";
    while (start.trim() === "") {
      const next = await chunks.next();
      if (next.done) return;
      start += next.value;
    }
    const format = formatOf(name, start);
    const named = [options.time ?? [], options.value ?? [], options.by ?? []].flat();
    const expect = format === "csv" && named.length === 0 ? USUAL_FIELDS : named;
    const table = await readTable(prepend(start, chunks), { name, format, expect, onBadLine: options.onBadLine });
    let sample: Row[] | undefined = [];
    for await (const rows of table.batches) {
      if (!sample) yield rows;
      else if ((sample = sample.concat(rows)).length >= SAMPLE_ROWS) {
        yield sample;
        sample = undefined;
      }
    }
    if (sample?.length) yield sample;
  } finally {
    await chunks.return(undefined);
  }
}

function formatOf(name: string, start: string): TableFormat {
  if (/^\s*(?:\[\s*(?:[{\]]|$)|\{[ \t]*[\r\n])/.test(start)) return "json";
  return tableFormatOf(name) ?? (/^\s*\{/.test(start) ? "jsonl" : "csv");
}

async function* counted(
  stream: AsyncIterable<Uint8Array | string>,
  name: string,
  { onProgress }: ReadOptions,
  total: number | undefined,
): AsyncGenerator<Uint8Array | string> {
  let done = 0;
  for await (const chunk of stream) {
    done += Buffer.byteLength(chunk);
    onProgress?.({ task: `Reading ${name}`, done, total, unit: "bytes" });
    yield chunk;
  }
}

async function* prepend(start: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield start;
  yield* rest;
}
