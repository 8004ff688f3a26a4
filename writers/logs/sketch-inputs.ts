import { codeOf, messageOf, toMasreadError } from "../../errors.ts";
import type { CallOptions, Progress } from "../../progress.ts";
import type { Sketch } from "../../sketch/index.ts";
import { type Input, inputError, nameOf, readTable, sizeOf } from "../table/index.ts";
import type { NotationOptions, Row, TableFormat } from "../table/index.ts";
import { type Definition, type Plan, planOf } from "./definition.ts";
import { type End, EndWatch } from "./ends.ts";
import { Fields } from "./fields.ts";
import { Tally } from "./tally.ts";

export interface SketchOptions extends CallOptions, NotationOptions {
  /** Default: by the file's ending, or else by its first lines. */
  format?: TableFormat;
  /** Where earlier inputs ended without a line break. */
  ends?: readonly End[];
}

export interface Sketched {
  /** Without `by`, the one group "". */
  groups: Map<string, Sketch>;
  /** The last lines that may be cut short. They are not in `groups`. */
  tails: { end: End; groups: Map<string, Sketch> }[];
  /** The inputs that those lines are from. Each counts until a later pass shows that it was only half a line. */
  unended: string[];
  /** Those of `ends` that an input went on from. */
  passed: End[];
  /** Records read, skipped ones too. Headers and blank lines are none. */
  lines: number;
  /** Records that met the conditions and were counted. */
  matched: number;
  /** A record of a JSON document has no line. */
  skipped: { count: number; examples: { file: string; line: number | undefined; reason: string }[] };
}

const MAX_EXAMPLES = 5;

/** Streams the inputs through one sketch a group. It is an error if nothing is counted and most lines are skipped. */
export async function sketchInputs(
  inputs: readonly Input[],
  definition: Definition,
  options: SketchOptions = {},
): Promise<Sketched> {
  try {
    const pass = new Pass(planOf(definition), options);
    // This also finds a missing file before any long one is read.
    const sizes = await Promise.all(inputs.map(sizeOf));
    const total = sizes.includes(undefined) ? undefined : sizes.reduce((sum = 0, size = 0) => sum + size, 0);
    let done = 0;
    for (const input of inputs) {
      const before = done;
      await pass.read(input, (own) => {
        done = before + own.done;
        options.onProgress?.({ ...own, task: "Sketching", done, total });
      });
    }
    return pass.finish();
  } catch (error) {
    throw toMasreadError(error);
  }
}

class Pass {
  private readonly plan: Plan;
  private readonly options: SketchOptions;
  private readonly tally: Tally;
  private readonly skipped: Sketched["skipped"] = { count: 0, examples: [] };
  private readonly tails: Sketched["tails"] = [];
  private readonly unended: string[] = [];
  private readonly passed: End[] = [];
  /** The keys that no row has had so far, and the fields of the first input that had rows. */
  private unseen: string[];
  private first: Fields | undefined;
  private lines = 0;

  constructor(plan: Plan, options: SketchOptions) {
    this.plan = plan;
    this.options = options;
    this.tally = new Tally(plan);
    this.unseen = this.tally.keys;
  }

  async read(input: Input, onProgress: (progress: Progress) => void): Promise<void> {
    const { plan, options, tally } = this;
    const file = nameOf(input);
    const watch = new EndWatch(file, options.ends ?? []);
    const tail = new Tally(plan);
    const note = (line: number | undefined, reason: string | undefined): void => {
      this.lines++;
      if (reason && this.skipped.count++ < MAX_EXAMPLES) this.skipped.examples.push({ file, line, reason });
    };
    const reading = {
      ...options,
      format: plan.pattern ?? options.format,
      tz: plan.zone,
      expect: tally.keys,
      exactNumbers: true,
      onBadLine: note,
      onBytes: (chunk: Uint8Array) => watch.see(chunk),
      onProgress,
    };
    await readTable(input, reading, (table) => {
      const fields = new Fields(table);
      return (row) => {
        if (this.unseen.length > 0 || row === table.sample[0]) this.checkKeys(row, fields, table.isJson);
        // Nothing can be taken out of a sketch, so what may be half a value must not go in with the rest.
        const isTail = row.mayBeCut && fields.mayBeCut(row, tally.keys);
        note(row.line, isTail ? addTail(tail, row, fields) : tally.add(row, fields));
      };
    });
    if (tail.matched > 0) {
      this.tails.push({ end: watch.end, groups: tail.groups });
      this.unended.push(file);
    }
    this.passed.push(...watch.passed);
  }

  finish(): Sketched {
    const { tally, tails, unended, passed, lines, skipped } = this;
    if (this.first && this.unseen[0]) throw this.first.lacks(this.unseen[0]);
    const [first] = skipped.examples;
    const matched = tally.matched + tails.length;
    if (first && matched === 0 && 2 * skipped.count > lines)
      throw inputError(first.file, first.line, `${first.reason} No line could be counted.`);
    return { groups: tally.groups, tails, unended, passed, lines, matched, skipped };
  }

  /** Only in JSON may a later row have a field that this one lacks. */
  private checkKeys(row: Row, fields: Fields, isJson: boolean): void {
    this.first ??= fields;
    this.unseen = (isJson ? this.unseen : this.tally.keys).filter((key) => !fields.has(row, key));
    if (!isJson && this.unseen[0]) throw fields.lacks(this.unseen[0]);
  }
}

/** Half a date or number may have two readings, and must not stop the pass. */
function addTail(tail: Tally, row: Row, fields: Fields): string | undefined {
  try {
    return tail.add(row, fields);
  } catch (error) {
    if (codeOf(error) !== "INVALID_INPUT") throw error;
    return messageOf(error);
  }
}
