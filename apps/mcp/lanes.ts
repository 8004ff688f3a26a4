import { Queue } from "../../model/index.ts";

/**
 * The fair queue. The model serves reads in order of arrival, and each agent has one question in that line at most.
 * So agents take turns, and one that sends fifty questions at once delays another no more than by sending one.
 */
export class Lanes {
  readonly #lanes = new Map<string, { queue: Queue }>();

  take<Result>(name: string, work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const lane = this.#lanes.get(name)?.queue ?? new Queue();
    const result = lane.take(work, signal);
    // A lane is dropped once its latest call is over.
    const entry = { queue: lane };
    this.#lanes.set(name, entry);
    void lane.take(async () => this.#lanes.get(name) === entry && this.#lanes.delete(name));
    return result;
  }
}
