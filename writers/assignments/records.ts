import type { Assignment } from "../../state/index.ts";
import { readDecimal, type Row } from "../table/index.ts";
import { parseExpression, signed } from "./expression.ts";
import type { Names } from "./names.ts";
import { invalid, parseValue } from "./value.ts";

/** The keys that each part of a record may go by. */
export const KEYS = {
  op: ["op", "operation", "action"],
  name: ["cell", "name", "variable", "var", "target", "key"],
  value: ["formula", "value", "newvalue", "amount", "delta", "by"],
  other: ["from", "source", "with", "other"],
};

/** Reads the records of one JSON or CSV input. */
export class RecordReader {
  private readonly names: Names;
  /** Cells are saved as a spreadsheet shows them: with formulas, and with the local marks in numbers. */
  private readonly isSheet: boolean;
  /** In a file that has both, 1.234 is as likely to be a thousand. */
  private decimalComma: string | undefined;
  private threeDecimals: string | undefined;

  constructor(names: Names, isSheet: boolean) {
    this.names = names;
    this.isSheet = isSheet;
  }

  read(row: Row): Assignment {
    const need = (part: keyof typeof KEYS): string => {
      const text = textOf(row, KEYS[part]);
      if (text !== undefined) return text;
      const names = KEYS[part].map((key) => `"${key}"`).join(", ");
      throw invalid(
        `one of the fields ${names} must be filled. The fields here are ${row.fields.slice(0, 20).join(", ")}.`,
      );
    };
    const name = this.names.resolve(need("name"));
    const other = (): string =>
      this.names.resolve(textOf(row, ["value"]) && !textOf(row, KEYS.other) ? need("value") : need("other"));
    const op = textOf(row, KEYS.op)?.trim().toLowerCase() ?? impliedOp(row);
    switch (op) {
      case "set":
        // An emptied cell holds the empty text.
        return this.set(name, row, row.get("value") === "" ? (textOf(row, KEYS.value) ?? "") : need("value"));
      case "add":
      case "subtract":
        return { op: "add", name, amount: signed(this.withPoint(need("value")), op === "subtract") };
      case "copy": {
        const plus = textOf(row, ["plus"]);
        return { op, name, from: other(), ...(plus && { plus: signed(this.withPoint(plus), false) }) };
      }
      case "swap":
        return { op, name, with: other() };
      default:
        throw invalid(`"${op.slice(0, 60)}" is not an operation. Use set, add, copy or swap.`);
    }
  }

  private set(name: string, row: Row, text: string): Assignment {
    const isCell = this.isSheet || row.get("cell") !== undefined;
    if ((isCell && text.startsWith("=")) || textOf(row, ["formula"])) {
      const formula = text.replace(/^=\s*(?:\+(?=[\p{L}$]))?/u, "");
      return parseExpression(
        name,
        formula.replace(/(?<=^|[-+\s(])\d+,\d+(?=$|[-+\s)])/, (number) => this.withPoint(number)),
        this.names,
      );
    }
    // A spreadsheet's way to say that what follows is text.
    if (this.isSheet && /^'[^']*$/.test(text)) return { op: "set", name, value: { type: "text", text: text.slice(1) } };
    const value = parseValue(this.withPoint(text));
    return { op: "set", name, value: value.type === "number" ? value : { type: "text", text } };
  }

  private withPoint(text: string): string {
    const decimal = this.isSheet && !/^\+\d{7}|^\d+(?:\.\d+){3}$/.test(text) ? readDecimal(text) : undefined;
    if (decimal === undefined) return text;
    if (/,\d+$/.test(text) && decimal.includes(".")) this.decimalComma = text;
    if (/^\D?[1-9]\d{0,2}\.\d{3}$/.test(text)) this.threeDecimals = text;
    if (this.decimalComma && this.threeDecimals) {
      throw invalid(
        `"${this.threeDecimals}" is ambiguous in a file that also has "${this.decimalComma}". Save numbers without marks between thousands, and with one kind of decimal mark.`,
      );
    }
    return decimal;
  }
}

function impliedOp(row: Row): string {
  const has = (...keys: string[]): boolean => textOf(row, keys) !== undefined;
  if (has("formula", "value", "newvalue")) return "set";
  if (has("amount", "by", "with", "other")) throw invalid('say what to do in the field "op": set, add, copy or swap.');
  return has("delta") ? "add" : has("from", "source") ? "copy" : "set";
}

/** The first of the fields that is filled. */
function textOf(row: Row, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = row.get(key) ?? "";
    if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
      throw invalid(`"${key}" must be a number or text, not a list or an object.`);
    }
    if (value !== "") return String(value);
  }
  return undefined;
}
