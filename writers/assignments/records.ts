import type { Assignment } from "../../state/index.ts";
import { fieldKey, invalid, type NumberColumn, requireText, type Row, type Table } from "../table/index.ts";
import { parseExpression, signed } from "./expression.ts";
import { Names } from "./names.ts";
import { parseValue } from "./value.ts";

/** The keys that each part of a record may go by. */
export const KEYS = {
  op: ["op", "operation", "action"],
  name: ["cell", "name", "variable", "var", "target", "key"],
  value: ["formula", "value", "newvalue", "amount", "delta", "by"],
  other: ["from", "source", "with", "other"],
};

/** Text that only looks like a number: 007, a phone number, an IP address, or "1." as in a list. */
const CODE = /^[-+−]?0\d|^\+\d{7}|^\d+(?:\.\d+){3}$|\.$|^,/;

export function isNameField(field: string): boolean {
  return KEYS.name.includes(fieldKey(field));
}

/** Reads the records of one JSON or CSV input. */
export class RecordReader {
  private readonly names: Names;
  /** Cells are saved as a spreadsheet shows them: with formulas, and with the local marks in numbers. */
  private readonly isSheet: boolean;
  private readonly numbers: NumberColumn;

  constructor(table: Table) {
    this.isSheet = !table.isJson;
    if (this.isSheet && !table.fields.some(isNameField)) {
      throw table.lacks("no column names the cell or variable.", "Start the file with the header cell,value.");
    }
    const fields = table.isJson ? (table.sample[0]?.fields ?? []) : table.fields;
    this.names = new Names(fields.some((field) => fieldKey(field) === "cell"));
    this.numbers = table.numbers((row) => {
      const text = firstFilled(row, KEYS.value) ?? "";
      return CODE.test(text) ? "" : text;
    }, "values");
  }

  read(row: Row): Assignment {
    const need = (part: keyof typeof KEYS): string => {
      const text = firstFilled(row, KEYS[part]);
      if (text !== undefined) return text;
      const names = KEYS[part].map((key) => `"${key}"`).join(", ");
      throw invalid(
        `one of the fields ${names} must be filled. The fields here are ${row.fields.slice(0, 20).join(", ")}.`,
      );
    };
    const name = this.names.resolve(need("name"));
    const other = (): string =>
      this.names.resolve(firstFilled(row, ["value"]) && !firstFilled(row, KEYS.other) ? need("value") : need("other"));
    const op = firstFilled(row, KEYS.op)?.trim().toLowerCase() ?? impliedOp(row);
    switch (op) {
      case "set":
        // An emptied cell holds the empty text.
        return this.set(name, row, row.get("value") === "" ? (firstFilled(row, KEYS.value) ?? "") : need("value"));
      case "add":
      case "subtract":
        return { op: "add", name, amount: signed(this.withPoint(need("value")), op === "subtract") };
      case "copy": {
        const plus = firstFilled(row, ["plus"]);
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
    if ((isCell && text.startsWith("=")) || firstFilled(row, ["formula"])) {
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
    return (this.isSheet && !CODE.test(text) && this.numbers.read(text)) || text;
  }
}

function impliedOp(row: Row): string {
  const has = (...keys: string[]): boolean => firstFilled(row, keys) !== undefined;
  if (has("formula", "value", "newvalue")) return "set";
  if (has("amount", "by", "with", "other")) throw invalid('say what to do in the field "op": set, add, copy or swap.');
  return has("delta") ? "add" : has("from", "source") ? "copy" : "set";
}

function firstFilled(row: Row, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const text = requireText(row, key);
    if (text !== "") return text;
  }
  return undefined;
}
