import { z } from "zod";
import { assignmentSchema } from "./assignment.ts";
import { STATE_LIMITS } from "../limits.ts";

/** The stored form of what one command assigned. */
export const batchSchema = z.object({
  /** A Lamport number: above that of every batch that the writer had. */
  clock: z.int().positive(),
  /** The ids of the writer's heads: the batches that it had, and that none of its other batches had seen. */
  seen: z.array(z.string()),
  /** Of the batches with one idempotency key and the same assignments, only the first counts. */
  key: z.string().min(1).max(STATE_LIMITS.nameLength).optional(),
  assignments: z.array(assignmentSchema),
});

export type Batch = z.infer<typeof batchSchema> & { id: string };

/** Each batch once, in the order on which all replicas agree. */
export function inOrder(batches: readonly Batch[]): Batch[] {
  const byId = new Map(batches.map((batch) => [batch.id, batch]));
  return [...byId.values()].sort(compareBatches);
}

export function compareBatches(a: Batch, b: Batch): number {
  return a.clock - b.clock || Number(a.id > b.id) - Number(a.id < b.id);
}

/** A retry has the key and the assignments of its first try. Replicas that are apart may use one key for different ones. */
export function retryKeyOf({ key, assignments }: Batch): string | undefined {
  return key === undefined ? undefined : JSON.stringify([key, assignments]);
}

/** Maps the id of each batch that does not count to that of the batch that it is a retry of. */
export function findRepeats(ordered: readonly Batch[]): Map<string, string> {
  const firstTries = new Map<string, string>();
  const repeats = new Map<string, string>();
  for (const batch of ordered) {
    const key = retryKeyOf(batch);
    if (key === undefined) continue;
    const first = firstTries.get(key);
    if (first === undefined) firstTries.set(key, batch.id);
    else repeats.set(batch.id, first);
  }
  return repeats;
}
