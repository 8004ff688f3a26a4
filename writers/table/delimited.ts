import { LIMITS } from "../../limits.ts";
import { splitCells } from "./cells.ts";
import { Columns } from "./columns.ts";
import { pastLimit } from "./faults.ts";
import { findHeader } from "./header.ts";
import { LineRun, runFrom } from "./lines.ts";
import type { ParseOptions, Parser, Row } from "./row.ts";

const DOTTED_DATE = /(?<![\d.])\d\d\.\d\d\.\d{4}(?![\d.])/;

/** The start of a row whose quote is not closed yet. */
interface OpenRow {
  text: string;
  line: number;
  bytes: number;
  /** Trying again only at twice the length keeps the time linear in a very long cell. */
  retryAt: number;
  hasNewQuote: boolean;
}

/** Reads CSV, TSV and their like. */
export function delimitedParser(start: LineRun, options: ParseOptions): Parser {
  const header = findHeader(start, options);
  const { delimiter, bodyLine } = header;
  const columns = new Columns(header, options);
  let open: OpenRow | undefined;

  const take = (run: LineRun): Row[] => {
    open = undefined;
    const plain = columns.plainRows(run);
    if (plain) return plain;
    const { rows, openFrom: line } = splitCells(run, delimiter);
    if (line !== undefined) {
      const { text } = runFrom(run, line);
      const bytes = Buffer.byteLength(text);
      open = { text, line, bytes, retryAt: 2 * bytes, hasNewQuote: false };
    }
    return columns.rows(rows, run.isEnded || open ? undefined : rows.at(-1));
  };
  const retry = (): Row[] => (open?.hasNewQuote ? take(new LineRun(open.text, open.line)) : []);
  const limitPassed = (nextLine: number): [limit: number, unit: string] | undefined => {
    if (open && open.bytes > LIMITS.textBytes) return [LIMITS.textBytes, "MiB"];
    return open && nextLine - open.line > LIMITS.textLines ? [LIMITS.textLines, "lines"] : undefined;
  };

  return {
    fields: columns.fields,
    // Spreadsheets turn to semicolons where the comma is the decimal mark, and there dates have points.
    sheet: delimiter === ";" || (delimiter !== "," && DOTTED_DATE.test(start.text)) ? "continental" : "any",
    push(run) {
      if (!open) return take(run === start ? runFrom(run, bodyLine) : run);
      open.text += run.text;
      open.bytes += Buffer.byteLength(run.text);
      open.hasNewQuote ||= run.text.includes('"');
      const rows = open.bytes >= open.retryAt || limitPassed(run.line + run.count) ? retry() : [];
      const [limit, unit] = limitPassed(run.line + run.count) ?? [];
      if (limit) throw pastLimit(options.name, open.line, limit, `${unit} in one row. Is a quote never closed?`);
      return rows;
    },
    *end() {
      yield retry();
      if (!open) return;
      const problem = 'a quote opens here and is never closed. Write a quote in a cell as "".';
      columns.refuse(open.line, problem, new LineRun(open.text, open.line).count > 1);
    },
  };
}
