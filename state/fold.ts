import { apply } from "./apply.ts";
import type { Assignment } from "./assignment.ts";
import { type Batch, compareBatches, retryKeyOf } from "./batch.ts";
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

/**
 * A growing set of batches, and what they come to. That depends only on the set, not on order or repetition.
 * A batch that sorts last costs only its own assignments; any other means folding again from the start.
 */
export class Fold<Kept extends Batch = Batch> {
  readonly batches = new Map<string, Kept>();
  readonly #heads = new Set<string>();
  readonly #seen = new Set<string>();
  #waiting: Kept[] = [];
  #last: Kept | undefined;
  #state: State = { values: new Map(), failures: [] };
  readonly #byKey = new Map<string, Kept[]>();

  add(batch: Kept): void {
    if (this.batches.has(batch.id)) return;
    this.batches.set(batch.id, batch);
    this.#waiting.push(batch);
    if (!this.#seen.has(batch.id)) this.#heads.add(batch.id);
    for (const id of batch.seen) {
      this.#seen.add(id);
      this.#heads.delete(id);
    }
  }

  get state(): State {
    this.#catchUp();
    return this.#state;
  }

  /** What a new batch must record to come after all of these. */
  stamp(): Pick<Batch, "clock" | "seen"> {
    this.#catchUp();
    return { clock: (this.#last?.clock ?? 0) + 1, seen: [...this.#heads].sort() };
  }

  /** The batches that count for an idempotency key. */
  withKey(key: string): Kept[] {
    this.#catchUp();
    return this.#byKey.get(key) ?? [];
  }

  #catchUp(): void {
    const last = this.#last;
    if (last && this.#waiting.some((batch) => compareBatches(batch, last) < 0)) {
      this.#waiting = [...this.batches.values()];
      this.#state = { values: new Map(), failures: [] };
      this.#byKey.clear();
    }
    for (const batch of this.#waiting.splice(0).sort(compareBatches)) {
      this.#last = batch;
      const { id, key, assignments } = batch;
      if (key !== undefined) {
        const earlier = this.#byKey.get(key) ?? [];
        if (earlier.some((other) => retryKeyOf(other) === retryKeyOf(batch))) continue;
        this.#byKey.set(key, [...earlier, batch]);
      }
      assignments.forEach((assignment, index) => {
        const reason = apply(this.#state.values, assignment);
        if (reason !== undefined) this.#state.failures.push({ batch: id, index, assignment, reason });
      });
    }
  }
}
