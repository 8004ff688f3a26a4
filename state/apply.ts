import type { Assignment } from "./assignment.ts";
import { STATE_LIMITS } from "../limits.ts";
import { sum, type Value } from "./value.ts";

/** Adding to a variable that was never set starts from zero, so that counters on several replicas need no set-up. */
const ZERO: Value = { type: "number", text: "0" };

/** Changes the values, or leaves them all as they are and returns the reason. */
export function apply(values: Map<string, Value>, assignment: Assignment): string | undefined {
  const { name } = assignment;
  const setToSum = (source: string, value: Value, amount: string): string | undefined => {
    if (value.type === "text") return `${source} holds text, so nothing can be added to it`;
    const total = sum(value.text, amount);
    if (!total) return `the sum has more than ${STATE_LIMITS.digits} digits`;
    values.set(name, total);
    return undefined;
  };

  switch (assignment.op) {
    case "set":
      values.set(name, assignment.value);
      return undefined;
    case "add":
      return setToSum(name, values.get(name) ?? ZERO, assignment.amount);
    case "copy": {
      const value = values.get(assignment.from);
      if (!value) return `${assignment.from} has no value`;
      if (assignment.plus !== undefined) return setToSum(assignment.from, value, assignment.plus);
      values.set(name, value);
      return undefined;
    }
    case "swap": {
      const own = values.get(name);
      const other = values.get(assignment.with);
      if (!own || !other) return `${own ? assignment.with : name} has no value`;
      values.set(name, other).set(assignment.with, own);
      return undefined;
    }
  }
}
