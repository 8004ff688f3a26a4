import { apply } from "./apply.ts";
import type { Assignment } from "./assignment.ts";
import { type Batch, compareBatches, findRepeats, inOrder } from "./batch.ts";
import type { Value } from "./value.ts";

export interface Step {
  batch: string;
  /** The assignment's position in its batch, from 0. */
  index: number;
  assignment: Assignment;
  /** The variable's value after the step, if it has one. */
  value: Value | undefined;
  /** Why the step could not apply. */
  failed?: string;
  /** The batch with the same idempotency key that counted instead. */
  repeatOf?: string;
  /** The batch whose set or copy overwrote this step, though its writer had not seen it. */
  lostTo?: string;
}

/** Every step that assigns to the variable, in the order of the fold. */
export function history(batches: readonly Batch[], name: string): Step[] {
  const ordered = inOrder(batches);
  const byId = new Map(ordered.map((batch) => [batch.id, batch]));
  const repeats = findRepeats(ordered);
  const values = new Map<string, Value>();
  const steps: Step[] = [];
  /** The steps that the variable's value comes from, and the batch of the first. */
  let standing: Step[] = [];
  let since: Batch | undefined;

  for (const batch of ordered) {
    const repeatOf = repeats.get(batch.id);
    batch.assignments.forEach((assignment, index) => {
      const before = values.get(name);
      const failed = repeatOf === undefined ? apply(values, assignment) : undefined;
      if (assignment.name !== name && !(assignment.op === "swap" && assignment.with === name)) return;
      const step: Step = { batch: batch.id, index, assignment, value: values.get(name) };
      steps.push(step);
      if (repeatOf !== undefined) step.repeatOf = repeatOf;
      if (failed !== undefined) step.failed = failed;
      if (repeatOf !== undefined || failed !== undefined) return;

      const buildsOnValue = assignment.op === "add" || sourceOf(assignment) === name;
      const changes = before?.text !== step.value?.text;
      // A swap moves the value elsewhere, so nothing is lost.
      if (!buildsOnValue && changes && assignment.op !== "swap" && since && since !== batch) {
        const known = new Set([...pastOf(batch, since, byId)].map(({ id }) => repeats.get(id) ?? id));
        for (const earlier of standing) if (!known.has(earlier.batch)) earlier.lostTo = batch.id;
      }
      if (!buildsOnValue && (changes || assignment.op === "swap")) [standing, since] = [[], undefined];
      standing.push(step);
      since ??= batch;
    });
  }
  return steps;
}

function sourceOf(assignment: Assignment): string | undefined {
  return assignment.op === "copy" ? assignment.from : undefined;
}

/** The batch and those that it had seen, back to `since`. The stretches do not overlap, so a history takes linear time. */
function pastOf(batch: Batch, since: Batch, byId: ReadonlyMap<string, Batch>): Set<Batch> {
  const past = new Set([batch]);
  for (const { seen } of past) {
    for (const id of seen) {
      const earlier = byId.get(id);
      if (earlier && compareBatches(earlier, since) >= 0) past.add(earlier);
    }
  }
  return past;
}
