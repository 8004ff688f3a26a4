import { stat } from "node:fs/promises";
import { addAbortSignal, Readable } from "node:stream";
import { codeOf, messageOf, toMasreadError } from "../../errors.ts";
import type { CallOptions } from "../../progress.ts";
import type { Sketch } from "../../sketch/index.ts";
import { bytesOf, type Input, inputError, nameOf, type Row, unreadable } from "../table/index.ts";
import type { TimeOptions } from "../time.ts";
import { type Definition, type Plan, planOf } from "./definition.ts";
import { Fields } from "./fields.ts";
import { type LogFormat, openSource } from "./source.ts";
import { Tally } from "./tally.ts";

export interface SketchOptions extends CallOptions {
  /** Default: by the file's ending, or else by its first lines. */
  format?: LogFormat;
  /** How to read 01/02/2024. Default: refuse a date that has two readings. */
  dateOrder?: TimeOptions["order"];
  /** The inputs will not grow, so a last line with no line break is whole. */
  finished?: boolean;
}

export interface SkippedLine {
  file: string;
  /** A record of a JSON document has none. */
  line: number | undefined;
  reason: string;
}

export interface Sketched {
  /** Without `by`, the one group "". */
  groups: Map<string, Sketch>;
  /** Records read, skipped ones too. Headers and blank lines are none. */
  lines: number;
  /** Records that met the conditions and were counted. */
  matched: number;
  skipped: { count: number; examples: SkippedLine[] };
}

const MAX_EXAMPLES = 5;

/** Streams the inputs through one sketch a group. It is an error if nothing is counted and most lines are skipped. */
export async function sketchInputs(
  inputs: readonly Input[],
  definition: Definition,
  options: SketchOptions = {},
): Promise<Sketched> {
  try {
    const pass = new Pass(planOf(definition), options, await totalSize(inputs));
    for (const input of inputs) await pass.read(input);
    return pass.finish();
  } catch (error) {
    throw toMasreadError(options.signal?.aborted ? new DOMException("Stopped.", "AbortError") : error);
  }
}

/** Also finds a missing file before any long one is read. */
async function totalSize(inputs: readonly Input[]): Promise<number | undefined> {
  let total = 0;
  for (const input of inputs) {
    if (typeof input !== "string") total = NaN;
    else {
      const file = await stat(input).catch((error: unknown) => Promise.reject(unreadable(input, error)));
      total += file.isFile() ? file.size : NaN;
    }
  }
  return Number.isNaN(total) ? undefined : total;
}

class Pass {
  private readonly plan: Plan;
  private readonly options: SketchOptions;
  private readonly total: number | undefined;
  private readonly tally: Tally;
  private readonly skipped: Sketched["skipped"] = { count: 0, examples: [] };
  /** Of each input that had rows. */
  private readonly inputs: { name: string; fields: Fields }[] = [];
  private lines = 0;
  private done = 0;

  constructor(plan: Plan, options: SketchOptions, total: number | undefined) {
    this.plan = plan;
    this.options = options;
    this.total = total;
    this.tally = new Tally(plan, options.dateOrder);
  }

  async read(input: Input): Promise<void> {
    const name = nameOf(input);
    const { keys } = this.tally;
    const onBadLine = (line: number, problem: string): void => {
      this.lines++;
      this.skip(name, line, problem);
    };
    const source = await openSource(this.metered(input), {
      name,
      format: this.options.format,
      pattern: this.plan.pattern,
      expect: keys,
      onBadLine,
    });
    const fields = new Fields(source, keys);
    const finished = this.options.finished === true || source.gzipped;
    for await (const rows of source.batches) {
      if (fields.watch(rows)) throw fields.noSuchField(name, fields.missing[0] ?? "");
      this.lines += rows.length;
      this.count(rows, fields, name, finished);
    }
    if (!fields.empty) this.inputs.push({ name, fields });
  }

  finish(): Sketched {
    const { inputs, tally, lines, skipped } = this;
    const missing = tally.keys.find((key) => inputs.every(({ fields }) => fields.missing.includes(key)));
    if (inputs[0] && missing !== undefined) throw inputs[0].fields.noSuchField(inputs[0].name, missing);
    const [first] = skipped.examples;
    if (first && tally.matched === 0 && 2 * skipped.count > lines)
      throw inputError(first.file, first.line, `${first.reason} No line could be counted.`);
    return { groups: tally.groups, lines, matched: tally.matched, skipped };
  }

  private count(rows: Row[], fields: Fields, name: string, finished: boolean): void {
    for (const row of rows) {
      try {
        const cut = row.mayBeCut && !finished ? this.cutField(row, fields) : undefined;
        const problem = cut ?? this.tally.add(row, fields);
        if (problem !== undefined) this.skip(name, row.line, problem);
      } catch (error) {
        if (codeOf(error) !== "INVALID_INPUT" || messageOf(error).startsWith(name)) throw error;
        throw inputError(name, row.line, messageOf(error), error);
      }
    }
  }

  /** Nothing can be taken out of a sketch, so half a value must never go in. */
  private cutField(row: Row, fields: Fields): string | undefined {
    const { keys } = this.tally;
    const used = keys.includes("time") ? [...keys, "date", "day"] : keys;
    const key = used.find((field) => row.mayBeCut?.(fields.keyIn(row, field)));
    return key && `"${key}" may be cut short. If the line is whole, end it with a line break, or use --finished.`;
  }

  private skip(file: string, line: number | undefined, reason: string): void {
    if (this.skipped.count++ < MAX_EXAMPLES) this.skipped.examples.push({ file, line, reason });
  }

  private async *metered(input: Input): AsyncGenerator<Uint8Array> {
    const { signal, onProgress } = this.options;
    // A stream that is silent must stop too.
    if (signal && input instanceof Readable) addAbortSignal(signal, input);
    for await (const chunk of bytesOf(input)) {
      signal?.throwIfAborted();
      this.done += chunk.length;
      onProgress?.({ task: "Sketching", done: this.done, total: this.total, unit: "bytes" });
      yield chunk;
    }
  }
}
