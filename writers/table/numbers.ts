/** Numbers as people save them: 1,5 or 1 234.50 or −3 or ($2.00). They are given as JSON spells them, with all digits. */
import type { MasreadError } from "../../errors.ts";
import { invalid } from "./faults.ts";
import { Column, type ColumnOptions } from "./notation.ts";
import type { Parser } from "./row.ts";

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** Longer than any number that can be stored, and short enough that the patterns below cannot be slow. */
const MAX_LENGTH = 400;

const WHOLE = /^-?\d+$/;
const WITH_POINT = /^-?\d+\.\d+$/;
/** Its point may as well stand between thousands. */
const THREE_DECIMALS = /^-?[1-9]\d{0,2}\.\d{3}$/;
const DRESSED =
  /^(?<open>\()?(?<sign>[+-])?(?:(?<before>\p{Sc}|[A-Z]{3} ) ?)?(?<innerSign>-)?(?<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?<exponent>[eE][+-]?\d+)?(?<lateSign>-)? ?(?<after>[%°\p{Sc}\p{L}][\p{L}/]{0,5})?(?<close>\))?$/u;
const DIGITS = {
  point: /^(?<whole>\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d*))?$/,
  comma: /^(?<whole>\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(?:,(?<fraction>\d+))?$/,
};
const CURRENCY = /^\p{Sc}$/u;
const MULTIPLIER = /^[kKMGT]i?B?$/;
/** Digits and marks alone. With a leading zero they are a code. */
const UNDRESSED = /^[-+−]?(?!0[\d'’\s]|,)[\d.,'’\s]*\d(?:e[+-]?\d+)?$/i;

/** What a text is under each decimal mark. At least one is there. */
type Spelling = Partial<Record<DecimalMark, string>> & { unit: string };

function spellingOf(text: string): Spelling | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const parts = DRESSED.exec(text.normalize("NFKC").replace(/[−–]/g, "-").replaceAll("’", "'"))?.groups;
  if (!parts || Boolean(parts.open) !== Boolean(parts.close)) return undefined;
  const { digits = "", exponent = "" } = parts;
  const sign = parts.sign === "-" || (parts.open ?? parts.innerSign ?? parts.lateSign) ? "-" : "";
  const [point, comma] = DECIMAL_MARKS.map((mark) => {
    const { whole, fraction } = DIGITS[mark].exec(digits)?.groups ?? {};
    if (whole === undefined || (exponent && /\D/.test(whole))) return undefined;
    return `${sign}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
  });
  return (point ?? comma) ? { point, comma, unit: (parts.before ?? parts.after ?? "").trim() } : undefined;
}

export function isNumber(text: string): boolean {
  return WHOLE.test(text) || WITH_POINT.test(text) || spellingOf(text) !== undefined;
}

/** A number that is typed by itself, or `undefined`. A lone point is decimal; 1,234 has two readings, and is refused. */
export function readDecimal(text: string): string | undefined {
  const { point, comma } = (UNDRESSED.test(text) && spellingOf(text)) || {};
  if (!point || !comma || !text.includes(",")) return point ?? comma;
  throw invalid(`"${text}" is ambiguous. Write it as ${point} or ${comma}.`);
}

export interface NumberColumnOptions extends ColumnOptions<DecimalMark>, Pick<Parser, "sheet"> {
  mark: DecimalMark | undefined;
  /**
   * `measures` may carry a unit, and `numbers` a currency sign, the same throughout.
   * `values` each stand for something else, so their sizes tell nothing.
   */
  holds: "measures" | "numbers" | "values";
}

/** Reads one column of numbers. */
export class NumberColumn extends Column<DecimalMark> {
  private readonly options: NumberColumnOptions;
  private unit: string | undefined;
  private hasHundreds = false;
  /** The first number with two readings, the mark that it was read by, and whether no cell spoke for that mark. */
  private first: { text: string; mark: DecimalMark; isAssumed: boolean } | undefined;

  constructor(options: NumberColumnOptions) {
    super(options);
    this.options = options;
  }

  /** `undefined` if the text is no number. */
  read(text: string): string | undefined {
    const spelling = this.glance(text);
    if (!spelling || !this.takesUnit(spelling.unit, text)) return undefined;
    const { first } = this;
    // A stream cannot be looked through, so what refutes a reading may come after it.
    if (first && (this.shown.has(first.mark === "point" ? "comma" : "point") || (first.isAssumed && this.isDoubtful))) {
      throw ambiguous(first.text, " further up");
    }
    const { point, comma } = spelling;
    if (!point || !comma || point === comma) return point ?? comma;
    return spelling[this.options.mark ?? (this.first ??= this.choose(text)).mark];
  }

  glance(text: string): Spelling | undefined {
    if (WHOLE.test(text)) {
      this.hasHundreds ||= text.length === (text.startsWith("-") ? 4 : 3);
      return { point: text, comma: text, unit: "" };
    }
    const spelling = WITH_POINT.test(text)
      ? { point: text, comma: THREE_DECIMALS.test(text) ? text.replace(".", "") : undefined, unit: "" }
      : spellingOf(text);
    if (spelling && !(spelling.point && spelling.comma)) this.shown.add(spelling.point ? "point" : "comma");
    return spelling;
  }

  private choose(text: string): NonNullable<NumberColumn["first"]> {
    const [mark, contrary] = this.evidence();
    if (mark && !contrary) return { text, mark, isAssumed: false };
    if (mark || text.includes(",") || this.isDoubtful) throw ambiguous(text);
    return { text, mark: "point", isAssumed: true };
  }

  /** Three decimals in every row are too common to refuse. Beside 987, though, 1.234 is as likely a thousand. */
  private get isDoubtful(): boolean {
    const { sheet, holds } = this.options;
    return (
      this.shown.size === 0 && (sheet === "continental" || (sheet === "any" && holds !== "values" && this.hasHundreds))
    );
  }

  /** A unit may be left off, unless it multiplies, as in 900 and 1.2K. */
  private takesUnit(unit: string, text: string): boolean {
    const { holds } = this.options;
    if (holds === "values" || (holds === "numbers" && !CURRENCY.test(unit))) return unit === "";
    const above = (this.unit ??= unit);
    if (unit !== above && ((unit && above) || MULTIPLIER.test(unit + above))) {
      throw invalid(`"${text}" has another unit than the numbers above it. Use one unit.`);
    }
    this.unit ||= unit;
    return true;
  }
}

function ambiguous(text: string, where = ""): MasreadError {
  return invalid(
    `"${text}"${where} may have decimals or thousands. Say which mark is decimal: --decimal point or comma.`,
  );
}
