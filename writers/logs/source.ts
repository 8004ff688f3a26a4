import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf } from "../../errors.ts";
import { inputError, type OnBadLine, readTable, type Table, tableFormatOf } from "../table/index.ts";
import { ACCESS_LOG } from "./access-log.ts";
import { patternFormat, readLineLog } from "./line-formats.ts";

/** `csv` is any delimited text, and `access` the common and combined formats of Apache and nginx. */
export type LogFormat = "csv" | "jsonl" | "json" | "access";

export interface SourceOptions {
  name: string;
  format: LogFormat | undefined;
  pattern: RegExp | undefined;
  /** Keys of the fields that will be read. */
  expect: string[];
  onBadLine: OnBadLine;
}

export interface Source extends Table {
  format: LogFormat | "pattern";
  /** A gzip file that unpacks has an end, so its last line is whole. */
  gzipped: boolean;
}

type Chunks = AsyncGenerator<Uint8Array>;

/** The format is judged on this many bytes, however they arrive, so that a pipe reads the same as a file. */
const SAMPLE_BYTES = 2 ** 14;

export async function openSource(input: Chunks, options: SourceOptions): Promise<Source> {
  const { name, pattern, expect, onBadLine } = options;
  const raw = await peek(input);
  const gzipped = raw.start[0] === 0x1f && raw.start[1] === 0x8b;
  const { start, chunks } = gzipped ? await peek(gunzip(raw.chunks, name)) : raw;
  if (pattern) return { format: "pattern", gzipped, ...readLineLog(chunks, name, patternFormat(pattern), onBadLine) };
  const format = options.format ?? formatOf(name, start.toString());
  const table =
    format === "access"
      ? readLineLog(chunks, name, ACCESS_LOG, onBadLine)
      : await readTable(chunks, { name, format, expect, onBadLine, exactNumbers: true });
  return { format, gzipped, ...table };
}

function formatOf(name: string, sample: string): LogFormat {
  const named = tableFormatOf(name.replace(/\.gz$/i, ""));
  if (named === "csv") return named;
  const lines = sample
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  const [first = "", second = "{"] = lines;
  if (/^\[\s*(?:\{|\]$|$)/.test(first) || first === "{") return "json";
  if (named === "jsonl") return named;
  // One long line may be a whole document, which the name then says.
  if (named === "json") return lines.length > 1 && second.startsWith("{") ? "jsonl" : "json";
  if (2 * lines.filter((line) => line.startsWith("{")).length >= Math.max(lines.length, 1)) return "jsonl";
  return lines.some((line) => ACCESS_LOG.parse(line, 1, true)) ? "access" : "csv";
}

async function peek(input: Chunks): Promise<{ start: Buffer; chunks: Chunks }> {
  const taken: Uint8Array[] = [];
  for (let size = 0; size < SAMPLE_BYTES;) {
    const next = await input.next();
    if (next.done) break;
    taken.push(next.value);
    size += next.value.length;
  }
  const chunks = async function* (): Chunks {
    try {
      yield* taken;
      yield* input;
    } finally {
      await input.return(undefined);
    }
  };
  return { start: Buffer.concat(taken).subarray(0, SAMPLE_BYTES), chunks: chunks() };
}

async function* gunzip(chunks: Chunks, name: string): Chunks {
  try {
    // An error of either stream also ends the loop over the last one.
    yield* pipeline(Readable.from(chunks, { objectMode: false }), createGunzip({ chunkSize: 2 ** 16 }), () => {});
  } catch (error) {
    if (!codeOf(error)?.startsWith("Z_")) throw error;
    throw inputError(name, undefined, "the gzip file is damaged or cut short. Wait until it is whole.", error);
  }
}
