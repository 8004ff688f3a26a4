import { stat } from "node:fs/promises";
import { addAbortSignal, Readable } from "node:stream";
import { codeOf, messageOf, toMasreadError } from "../../errors.ts";
import type { CallOptions } from "../../progress.ts";
import type { Sketch } from "../../sketch/index.ts";
import { bytesOf, type Input, inputError, nameOf, type Row, unreadable } from "../table/index.ts";
import type { TimeOptions } from "../time.ts";
import { type Definition, type Plan, planOf } from "./definition.ts";
import { type End, EndWatch } from "./ends.ts";
import { Fields } from "./fields.ts";
import { type LogFormat, openSource } from "./source.ts";
import { Tally } from "./tally.ts";
import { TimeReader } from "./times.ts";

export interface SketchOptions extends CallOptions {
  /** Default: by the file's ending, or else by its first lines. */
  format?: LogFormat;
  /** How to read 01/02/2024. Default: refuse a date that has two readings. */
  dateOrder?: TimeOptions["order"];
  /** Where earlier inputs ended without a line break. */
  ends?: readonly End[];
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
  /** The last lines that may be cut short. They are not in `groups`. */
  tails: { end: End; groups: Map<string, Sketch> }[];
  /** Those of `ends` that an input went on from. */
  passed: End[];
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
  private readonly tails: { end: End; tally: Tally }[] = [];
  private readonly passed: End[] = [];
  private lines = 0;
  private done = 0;

  constructor(plan: Plan, options: SketchOptions, total: number | undefined) {
    this.plan = plan;
    this.options = options;
    this.total = total;
    this.tally = new Tally(plan, new TimeReader({ zone: plan.zone, order: options.dateOrder }));
  }

  async read(input: Input): Promise<void> {
    const name = nameOf(input);
    const { keys } = this.tally;
    const onBadLine = (line: number, problem: string): void => {
      this.lines++;
      this.skip(name, line, problem);
    };
    const watch = new EndWatch(name, this.options.ends ?? []);
    const source = await openSource(this.metered(input, watch), {
      name,
      format: this.options.format,
      pattern: this.plan.pattern,
      expect: keys,
      onBadLine,
    });
    const fields = new Fields(source, keys);
    const tail = source.gzipped ? undefined : this.tally.apart();
    for await (const rows of source.batches) {
      if (fields.watch(rows)) throw fields.noSuchField(name, fields.missing[0] ?? "");
      this.lines += rows.length;
      this.count(rows, fields, name, tail);
    }
    if (tail?.matched) this.tails.push({ end: watch.end, tally: tail });
    this.passed.push(...watch.passed);
    if (!fields.empty) this.inputs.push({ name, fields });
  }

  finish(): Sketched {
    const { inputs, tally, lines, skipped } = this;
    const missing = tally.keys.find((key) => inputs.every(({ fields }) => fields.missing.includes(key)));
    if (inputs[0] && missing !== undefined) throw inputs[0].fields.noSuchField(inputs[0].name, missing);
    const [first] = skipped.examples;
    const matched = tally.matched + this.tails.length;
    if (first && matched === 0 && 2 * skipped.count > lines)
      throw inputError(first.file, first.line, `${first.reason} No line could be counted.`);
    const tails = this.tails.map(({ end, tally: { groups } }) => ({ end, groups }));
    return { groups: tally.groups, tails, passed: this.passed, lines, matched, skipped };
  }

  private count(rows: Row[], fields: Fields, name: string, tail: Tally | undefined): void {
    for (const row of rows) {
      const tally = tail && row.mayBeCut && this.usesCutField(row, fields) ? tail : this.tally;
      try {
        const problem = tally.add(row, fields);
        if (problem !== undefined) this.skip(name, row.line, problem);
      } catch (error) {
        if (codeOf(error) !== "INVALID_INPUT" || messageOf(error).startsWith(name)) throw error;
        if (tally !== tail) throw inputError(name, row.line, messageOf(error), error);
        this.skip(name, row.line, messageOf(error));
      }
    }
  }

  /** Nothing can be taken out of a sketch, so what may be half a value must not go in with the rest. */
  private usesCutField(row: Row, fields: Fields): boolean {
    const { keys } = this.tally;
    const used = keys.includes("time") ? [...keys, "date", "day"] : keys;
    return used.some((field) => row.mayBeCut?.(fields.keyIn(row, field)));
  }

  private skip(file: string, line: number | undefined, reason: string): void {
    if (this.skipped.count++ < MAX_EXAMPLES) this.skipped.examples.push({ file, line, reason });
  }

  private async *metered(input: Input, watch: EndWatch): AsyncGenerator<Uint8Array> {
    const { signal, onProgress } = this.options;
    // A stream that is silent must stop too.
    if (signal && input instanceof Readable) addAbortSignal(signal, input);
    for await (const chunk of bytesOf(input)) {
      signal?.throwIfAborted();
      watch.see(chunk);
      this.done += chunk.length;
      onProgress?.({ task: "Sketching", done: this.done, total: this.total, unit: "bytes" });
      yield chunk;
    }
  }
}
