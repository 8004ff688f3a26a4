import { MasreadError } from "../../errors.ts";
import { LOG_LIMITS } from "../../limits.ts";
import { DEFAULT_REGISTERS, Sketch } from "../../sketch/index.ts";
import { detached, type Row } from "../table/index.ts";
import { bucketNamer } from "./buckets.ts";
import { holds } from "./condition.ts";
import type { Plan } from "./definition.ts";
import type { Fields } from "./fields.ts";
import { canonicalIdentity } from "./identity.ts";

/** The group of the rows whose grouping field is empty. They stay, so that the groups' union is the whole count. */
const EMPTY_GROUP = "(empty)";

/** Puts each row's identity into its group's sketch. */
export class Tally {
  readonly groups = new Map<string, Sketch>();
  /** The keys of the fields that are read. */
  readonly keys: string[];
  matched = 0;
  private readonly plan: Plan;
  private readonly bucketOf: ((time: number) => string) | undefined;

  constructor(plan: Plan) {
    const { id, by, where, zone } = plan;
    this.plan = plan;
    this.keys = [...new Set([id, ...(by ? [by.field] : []), ...where.map(({ field }) => field)])];
    this.bucketOf = by?.unit && bucketNamer(by.unit, zone);
    if (!by) this.open("");
  }

  /** Returns why the row had to be skipped, if it had. A row that a condition leaves out is not skipped. */
  add(row: Row, fields: Fields): string | undefined {
    const { id, by, where, foldCase } = this.plan;
    // All conditions are tried before a row is called unreadable, so that their order does not matter.
    let problem: string | undefined;
    for (const condition of where) {
      const value = fields.text(row, condition.field);
      const outcome = value === undefined ? undefined : holds(condition, value, fields);
      if (outcome === false) return undefined;
      if (outcome === undefined) problem = isNot(condition.kind, condition.field, value);
    }
    if (problem !== undefined) return problem;

    const written = fields.text(row, id);
    const identity = written && canonicalIdentity(written, foldCase);
    if (!identity) return isNot("text", id, identity);
    let group = "";
    if (by) {
      const value = fields.text(row, by.field);
      if (value === undefined) return isNot("text", by.field, value);
      if (this.bucketOf) {
        const time = fields.time(by.field, value);
        if (Number.isNaN(time)) return isNot("time", by.field, value);
        group = this.bucketOf(time);
      } else group = canonicalIdentity(value) || EMPTY_GROUP;
      if (group.length > LOG_LIMITS.groupLength) return `"${by.field}" has over ${LOG_LIMITS.groupLength} characters.`;
    }
    (this.groups.get(group) ?? this.open(group)).add(identity);
    this.matched++;
    return undefined;
  }

  private open(group: string): Sketch {
    const { registers, by } = this.plan;
    const most = Math.floor(LOG_LIMITS.groups / Math.max(registers / DEFAULT_REGISTERS, 1));
    if (this.groups.size === most) {
      const way = by?.unit ? "a longer time bucket" : "a field with fewer values";
      throw new MasreadError(
        "LIMIT_EXCEEDED",
        `more than ${most.toLocaleString("en")} groups. Group by ${way}, or sketch less at a time.`,
      );
    }
    const sketch = new Sketch(registers);
    this.groups.set(detached(group), sketch);
    return sketch;
  }
}

function isNot(kind: string, key: string, value: string | undefined): string {
  if (value === undefined) return `"${key}" is a list or an object. Name one value in it, as in ${key}.id.`;
  return value === "" ? `"${key}" is empty.` : `"${key}" is not a ${kind}: ${JSON.stringify(value.slice(0, 60))}.`;
}
