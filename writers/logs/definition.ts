import { MasreadError } from "../../errors.ts";
import { checkRegisters, DEFAULT_REGISTERS } from "../../sketch/index.ts";
import { compilePattern, fieldKey } from "../table/index.ts";
import { resolveZone } from "../time.ts";
import { type BucketUnit, isBucketUnit } from "./buckets.ts";
import { type Condition, formatCondition, parseCondition } from "./condition.ts";

/** What a stream counts. */
export interface Definition {
  /** The field that holds the identity. In JSON it may be a path, as in user.id. */
  id: string;
  /** A field, or a bucket: `time:month`, `time:day`, `time:hour` or `time:minute`. */
  by?: string;
  /** Conditions that must all hold, such as `status>=500`. */
  where?: string[];
  /** A regular expression whose named groups are the fields of each line. */
  pattern?: string;
  /** The zone of the buckets, and of times that name none. Default: UTC, which is the same on every replica. */
  tz?: string;
  /** Count identities that differ only in letter case as one. */
  foldCase?: boolean;
  registers?: number;
  /** The field that `time` stands for. Default: found by its name. */
  time?: string;
}

/** Definitions with one meaning are deeply equal in this form, and equal as JSON. It is itself a definition. */
type CanonicalDefinition = Definition & Required<Pick<Definition, "where" | "tz" | "foldCase" | "registers">>;

/** A definition, parsed. Fields are given by their keys. */
export interface Plan {
  id: string;
  by: { field: string; unit?: BucketUnit } | undefined;
  where: Condition[];
  pattern: RegExp | undefined;
  zone: string;
  foldCase: boolean;
  registers: number;
}

export function canonicalDefinition(definition: Definition): CanonicalDefinition {
  const { id, by, where, pattern, zone, foldCase, registers } = planOf(definition);
  const usesTime = by?.unit !== undefined || where.some(({ kind }) => kind === "time");
  return {
    id,
    ...(by && { by: by.unit ? `${by.field}:${by.unit}` : by.field }),
    where: [...new Set(where.map(formatCondition))].sort(),
    ...(pattern && { pattern: definition.pattern }),
    tz: usesTime ? zone : "UTC",
    foldCase,
    registers,
  };
}

export function planOf(definition: Definition): Plan {
  const { id, by, where = [], pattern, tz = "UTC", foldCase = false, registers = DEFAULT_REGISTERS } = definition;
  checkRegisters(registers);
  const zone = resolveZone(tz);
  const keyOf = (field: string): string => {
    const key = fieldKey(field);
    if (key === "") throw new MasreadError("INVALID_INPUT", "A field's name is empty. Name a field, as in --id ip.");
    return key;
  };
  const time = keyOf(definition.time ?? "time");
  const orTime = (field: string): string => (keyOf(field) === "time" ? time : keyOf(field));
  return {
    id: orTime(id),
    by: by === undefined ? undefined : parseGrouping(by, orTime),
    where: where.map((text) => parseCondition(text, zone, orTime)),
    pattern: pattern === undefined ? undefined : compilePattern(pattern),
    zone,
    foldCase,
    registers,
  };
}

function parseGrouping(by: string, keyOf: (field: string) => string): Plan["by"] {
  const [, field = "", typed = ""] = /^(.*):([^:]*)$/s.exec(by) ?? [];
  const unit = typed.trim().toLowerCase();
  if (isBucketUnit(unit)) return { field: keyOf(field), unit };
  if (fieldKey(field) !== "time") return { field: keyOf(by) };
  const choices = "time:month, time:day, time:hour or time:minute";
  throw new MasreadError("INVALID_INPUT", `"${by}" is not a time bucket. Use ${choices}.`);
}
