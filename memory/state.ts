import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { LIMITS, STATE_LIMITS } from "../limits.ts";
import { canonicalName, formatAssignment, history } from "../state/index.ts";
import type { Assignment, Value } from "../state/index.ts";
import type { Store } from "../store/index.ts";
import {
  ASSIGNMENT_FORMATS,
  canonicalLabel,
  checkAssignment,
  DECIMAL_MARKS,
  parseAmount,
  parseValue,
  readAssignments,
  writeAssignments,
} from "../writers/index.ts";
import type { AssignmentOptions, Input } from "../writers/index.ts";
import { checked } from "./options.ts";
import type { Replica } from "./replica.ts";

/** A number, unless it has more digits than JavaScript's numbers keep: then its exact decimal text. Or a text. */
export type StateValue = number | string;

export interface AssignOptions {
  /** An idempotency key. Calls with the same key count once, on whichever replicas they are made. */
  key?: string;
  writer?: string;
}

export interface ApplyOptions extends AssignOptions, AssignmentOptions {
  /** Apply it although the same text was applied before. Without this or a key, the text's hash is its key. */
  again?: boolean;
}

export interface Values {
  values: Record<string, StateValue>;
}

/** `values` holds the variables that the call assigned to. */
export interface AssignResult extends Values {
  /** The fragment that holds the assignments. */
  id: string;
  /** The key was seen before, so nothing changed. */
  repeated: boolean;
  assignments: number;
  /** The steps that could not apply, counted from 1. */
  failures: { step: number; assignment: string; reason: string }[];
}

export interface HistoryResult {
  name: string;
  /** In the order of the fold. */
  steps: {
    id: string;
    assignment: string;
    /** The variable's value after the step. */
    value: StateValue | null;
    writer: string | null;
    /** By the writer's clock, which has no say in the order. */
    at: string;
    /** Why it could not apply. */
    failed?: string;
    /** The fragment with the same key that counted instead. */
    repeatOf?: string;
    /** The fragment that overwrote it without having seen it. */
    lostTo?: string;
  }[];
}

/** Values that change. Code folds the assignments, in an order on which all replicas agree. */
export interface StateCalls {
  /** A string that is plainly a decimal is a number. Quotes inside the string make it text. */
  set(name: string, value: StateValue, options?: AssignOptions): Promise<AssignResult>;
  add(name: string, amount: StateValue, options?: AssignOptions): Promise<AssignResult>;
  /** `name` takes the value of `from`. */
  copy(name: string, from: string, options?: AssignOptions): Promise<AssignResult>;
  swap(name: string, other: string, options?: AssignOptions): Promise<AssignResult>;
  /** A file or a stream of statements, JSON Lines or cell edits. All of it is read before any is applied. */
  apply(input: Input, options?: ApplyOptions): Promise<AssignResult>;
  /** One variable, or all. */
  get(name?: string): Promise<Values>;
  history(name: string): Promise<HistoryResult>;
}

const Assigning = z
  .object({ key: z.string().min(1).max(STATE_LIMITS.nameLength), writer: z.string().max(LIMITS.labelBytes) })
  .partial();
const Applying = z.object({ format: z.enum(ASSIGNMENT_FORMATS), decimal: z.enum(DECIMAL_MARKS) }).partial();

const toName = (name: string): string => canonicalName(checked(z.string(), name, "name").toWellFormed());
const toText = (value: StateValue): string =>
  String(checked(z.union([z.number(), z.string()]), value, "value")).toWellFormed();

function shown({ type, text }: Value): StateValue {
  // "1.10" may be a version, so a number is given as one only when nothing of its spelling is lost.
  return type === "number" && String(Number(text)) === text ? Number(text) : text;
}

function valuesOf(store: Store, names?: Iterable<string>): Values {
  const { values } = store.variables.current().state;
  const held = [...(names ?? values.keys())].filter((name) => values.has(name)).sort();
  return { values: Object.fromEntries(held.map((name) => [name, shown(values.get(name)!)])) };
}

function assign(replica: Replica, assignments: Assignment[], options: AssignOptions): AssignResult {
  const { key, writer } = checked(Assigning, options, "options");
  const store = replica.writable();
  const { id, repeated } = writeAssignments(store, { assignments, key, writer: canonicalLabel(writer) });
  const failures = store.variables.current().state.failures.filter(({ batch }) => batch === id);
  return {
    id,
    repeated,
    assignments: assignments.length,
    failures: failures.map(({ index, assignment, reason }) => ({
      step: index + 1,
      assignment: formatAssignment(assignment),
      reason,
    })),
    ...valuesOf(
      store,
      new Set(assignments.flatMap((step) => (step.op === "swap" ? [step.name, step.with] : [step.name]))),
    ),
  };
}

function historyOf(store: Store, name: string): HistoryResult {
  const { batches } = store.variables.current();
  const steps = history([...batches.values()], name).map(({ batch, assignment, value, failed, repeatOf, lostTo }) => {
    const { writer = null, at } = batches.get(batch)!;
    const after = value ? shown(value) : null;
    return {
      id: batch,
      assignment: formatAssignment(assignment),
      value: after,
      writer,
      at: new Date(at).toISOString(),
      failed,
      repeatOf,
      lostTo,
    };
  });
  if (steps.length === 0) throw unset(name);
  return { name, steps };
}

function unset(name: string): MasreadError {
  return new MasreadError("NOT_FOUND", `There is no variable "${name}". Letter case counts.`);
}

export function stateCalls(
  run: <Result>(work: (replica: Replica) => Result | Promise<Result>) => Promise<Result>,
): StateCalls {
  const one = (make: () => Assignment, options: AssignOptions = {}): Promise<AssignResult> =>
    run((replica) => assign(replica, [checkAssignment(make())], options));
  return {
    set: (name, value, options) =>
      one(() => ({ op: "set", name: toName(name), value: parseValue(toText(value)) }), options),
    add: (name, amount, options) =>
      one(() => ({ op: "add", name: toName(name), amount: parseAmount(toText(amount)) }), options),
    copy: (name, from, options) => one(() => ({ op: "copy", name: toName(name), from: toName(from) }), options),
    swap: (name, other, options) => one(() => ({ op: "swap", name: toName(name), with: toName(other) }), options),
    apply: (input, options = {}) =>
      run(async (replica) => {
        const { assignments, hash } = await readAssignments(input, checked(Applying, options, "options"));
        return assign(replica, assignments, { ...options, key: options.key ?? (options.again ? undefined : hash) });
      }),
    get: (name) =>
      run(({ store }) => {
        const result = valuesOf(store, name === undefined ? undefined : [toName(name)]);
        if (name !== undefined && Object.keys(result.values).length === 0) throw unset(name);
        return result;
      }),
    history: (name) => run(({ store }) => historyOf(store, toName(name))),
  };
}
