import { apply } from "./apply.ts";
import type { Assignment } from "./assignment.ts";
import { type Batch, findRepeats, inOrder } from "./batch.ts";
import type { Value } from "./value.ts";

export interface Failure {
  batch: string;
  /** The assignment's position in its batch, from 0. */
  index: number;
  assignment: Assignment;
  reason: string;
}

export interface State {
  values: Map<string, Value>;
  /** The steps that could not apply, and changed nothing. */
  failures: Failure[];
}

/** The result depends only on the set of batches, not on their order or repetition. */
export function fold(batches: readonly Batch[]): State {
  const ordered = inOrder(batches);
  const repeats = findRepeats(ordered);
  const state: State = { values: new Map(), failures: [] };
  for (const { id, assignments } of ordered) {
    if (repeats.has(id)) continue;
    assignments.forEach((assignment, index) => {
      const reason = apply(state.values, assignment);
      if (reason !== undefined) state.failures.push({ batch: id, index, assignment, reason });
    });
  }
  return state;
}
