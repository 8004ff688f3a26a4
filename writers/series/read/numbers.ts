import { type Doubt, textOf } from "./cell.ts";
import type { DecimalMark } from "./options.ts";

const WHOLE = /^-?\d{1,15}$/;
/** With a decimal point that cannot be a separator of thousands. */
const PLAIN = /^-?(?:\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d{3})$/;
const DRESSED =
  /^(?<open>\()?(?<sign>[+-])?(?:(?<before>\p{Sc}|[A-Z]{3} ) ?)?(?<innerSign>-)?(?<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?<exponent>[eE][+-]?\d+)?(?<lateSign>-)? ?(?<after>[%°\p{Sc}\p{L}][\p{L}/]{0,5})?(?<close>\))?$/u;
const MULTIPLIER = /^[kKMGT]i?B?$/;
const SPELLINGS: [DecimalMark, RegExp][] = [
  ["point", /^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?$/],
  ["comma", /^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$/],
];

interface Spelling {
  /** By the decimal mark under which the text is a number. */
  values: Map<DecimalMark, number>;
  unit: string;
}

export function isNumber(text: string): boolean {
  return spellingOf(text) !== undefined;
}

function spellingOf(text: string): Spelling | undefined {
  if (text.length > 60) return undefined;
  const parts = DRESSED.exec(text.normalize("NFKC").replace(/[−–]/g, "-").replaceAll("’", "'"))?.groups;
  if (!parts || Boolean(parts.open) !== Boolean(parts.close)) return undefined;
  const negative = parts.sign === "-" || Boolean(parts.open ?? parts.innerSign ?? parts.lateSign);
  const values = new Map<DecimalMark, number>();
  for (const [mark, pattern] of SPELLINGS) {
    const [, whole, fraction = ""] = pattern.exec(parts.digits ?? "") ?? [];
    const value = Number(`${negative ? "-" : ""}${whole?.replace(/\D/g, "")}.${fraction}${parts.exponent ?? ""}`);
    if (Number.isFinite(value)) values.set(mark, value);
  }
  if (parts.exponent && values.size > 1) values.delete(text.includes(",") ? "point" : "comma");
  return values.size > 0 ? { values, unit: (parts.before ?? parts.after ?? "").trim() } : undefined;
}

/** Reads one column, and learns from the numbers that can be read only one way how to read 1,234 and 1.234. */
export class NumberColumn {
  private readonly given: DecimalMark | undefined;
  private readonly marks = new Set<DecimalMark>();
  private readonly marksOfFile: Set<DecimalMark>;
  private unit: string | undefined;
  private hasHundreds = false;
  /** The first number of this pass with two readings, and the mark that it was read by. */
  private guess: { text: string; line: number | undefined; mark: DecimalMark } | undefined;
  private otherUnit: Doubt | undefined;

  constructor(given: DecimalMark | undefined, marksOfFile: Set<DecimalMark>) {
    this.given = given;
    this.marksOfFile = marksOfFile;
  }

  /** NaN if the cell is not a number. */
  read(cell: unknown, line: number | undefined): number {
    if (typeof cell === "number") return Number.isFinite(cell) ? cell : NaN;
    const text = textOf(cell);
    if (WHOLE.test(text)) {
      this.checkUnit(text, "", line);
      this.hasHundreds ||= text.length === 3;
      return Number(text);
    }
    if (this.marks.has("point") && PLAIN.test(text)) {
      this.checkUnit(text, "", line);
      return Number(text);
    }

    const { values, unit = "" } = spellingOf(text) ?? {};
    if (!values) return NaN;
    this.checkUnit(text, unit, line);
    const onlyMark = values.has("point") ? "point" : "comma";
    const value = values.get(onlyMark) ?? NaN;
    if (values.size === 1) {
      this.marks.add(onlyMark);
      this.marksOfFile.add(onlyMark);
    }
    if (new Set(values.values()).size === 1) return value;
    this.guess ??= { text, line, mark: this.mark ?? "point" };
    return values.get(this.guess.mark) ?? NaN;
  }

  /** Why what was read so far cannot be trusted. */
  get doubt(): Doubt | undefined {
    if (this.otherUnit || !this.guess || this.mark === this.guess.mark) return this.otherUnit;
    const { text, line } = this.guess;
    // Three decimals in every row are too common to refuse. Beside 987, though, 1.234 is as likely a thousand.
    if (!this.mark && !text.includes(",") && !this.hasHundreds && this.marks.size === 0) return undefined;
    const problem = `"${text}" may have decimals or thousands. Say which mark is decimal: --decimal point or comma.`;
    return { problem, line };
  }

  /** A later number showed that an earlier one was misread. */
  get hasLearned(): boolean {
    return this.guess !== undefined && this.mark !== undefined && this.mark !== this.guess.mark;
  }

  /** Keeps what was learned, for another pass. */
  rewind(): void {
    this.guess = undefined;
  }

  /** A unit may be left off, unless it multiplies, as in 900 and 1.2K. */
  private checkUnit(text: string, unit: string, line: number | undefined): void {
    const above = (this.unit ??= unit);
    if (unit === above) return;
    if ((unit && above) || MULTIPLIER.test(unit + above)) {
      this.otherUnit ??= { problem: `"${text}" has another unit than the numbers above it. Use one unit.`, line };
    }
    this.unit ||= unit;
  }

  private get mark(): DecimalMark | undefined {
    const marks = this.marks.size > 0 ? this.marks : this.marksOfFile;
    return this.given ?? (marks.size === 1 ? [...marks][0] : undefined);
  }
}
