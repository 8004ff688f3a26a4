/** From an input to its rows, whatever their format. */
import { ACCESS_LOG } from "./access-log.ts";
import { delimitedParser } from "./delimited.ts";
import { inputError } from "./faults.ts";
import { formatOf, type TableFormat, tableFormatOf } from "./format.ts";
import { type ByteOptions, isBeingWritten, nameOf, sizeOf, type Source } from "./input.ts";
import { jsonDocumentParser, jsonLinesParser } from "./json.ts";
import { lineLogParser, patternParser } from "./line-log.ts";
import { type LineRun, readLines, readStart, SAMPLE } from "./lines.ts";
import type { ParseOptions, Parser, Row } from "./row.ts";
import { decodeText } from "./text.ts";

export interface RowOptions extends ByteOptions, Pick<ParseOptions, "expect" | "exactNumbers"> {
  /** A pattern's named groups are the fields of each line. Default: by the file's ending and its first lines. */
  format?: TableFormat | RegExp;
  /** For logs, where a bad line must not stop the rest. Default: it is an error. */
  onBadLine?: ParseOptions["onBadLine"];
}

export interface Batch extends Pick<Parser, "fields" | "sheet"> {
  rows: Row[];
}

/** The rows in order, a few hundred at a time. The first batch holds the sample. A blank input gives no batch. */
export async function* readRows(source: Source, options: RowOptions = {}): AsyncGenerator<Batch> {
  const name = nameOf(source);
  const isLog = options.onBadLine !== undefined;
  const { onBadLine = refuseLine(name) } = options;
  const size = await sizeOf(source);
  let length = 0;
  const onBytes = (chunk: Uint8Array): void => {
    length += chunk.length;
    options.onBytes?.(chunk);
  };

  const runs = readLines(decodeText(source, { ...options, onBytes }, isLog), name);
  try {
    const start = await readStart(runs);
    if (!start) return;
    const parser = parserOf(start, options.format ?? tableFormatOf(name), { ...options, name, onBadLine });
    const { fields, sheet } = parser;
    let sample: Row[] | undefined = [];
    for await (const rows of parse(parser, start, runs)) {
      if (isLog && rows.at(-1)?.mayBeCut && (await isBeingWritten(source, size))) {
        onBadLine(rows.pop()!.line!, "the last line seems half written. If it is whole, end it with a line break.");
      }
      if (!sample) yield { fields, sheet, rows };
      else if ((sample = sample.concat(rows)).length >= (length > SAMPLE.bytes ? 1 : SAMPLE.rows)) {
        yield { fields, sheet, rows: sample };
        sample = undefined;
      }
    }
    if (sample) yield { fields, sheet, rows: sample };
  } finally {
    await runs.return(undefined);
  }
}

function refuseLine(name: string): ParseOptions["onBadLine"] {
  return (line, problem) => {
    throw inputError(name, line, problem);
  };
}

function parserOf(start: LineRun, named: RowOptions["format"], options: ParseOptions): Parser {
  if (named instanceof RegExp) return patternParser(named, options);
  const lines = start.lines.map((line) => line.trim()).filter(Boolean);
  switch (formatOf(named, lines.slice(0, SAMPLE.rows))) {
    case "csv":
      return delimitedParser(start, options);
    case "jsonl":
      return jsonLinesParser(options);
    case "json":
      return jsonDocumentParser(start.line, options);
    case "access":
      return lineLogParser(ACCESS_LOG, options);
  }
}

async function* parse(parser: Parser, start: LineRun, runs: AsyncIterable<LineRun>): AsyncGenerator<Row[]> {
  yield parser.push(start);
  for await (const run of runs) yield parser.push(run);
  yield* parser.end?.() ?? [];
}
