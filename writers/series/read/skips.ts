import type { Skipped } from "./options.ts";

const EXAMPLE_LENGTH = 40;

/** Counts what was left out, by reason, and keeps the first example of each. */
export class Skips {
  private readonly byReason = new Map<string, Skipped>();

  add(reason: string, line: number | undefined, example = ""): void {
    const skipped = this.byReason.get(reason);
    if (skipped) skipped.count++;
    else {
      const shown = example ? `, such as ${JSON.stringify(example.slice(0, EXAMPLE_LENGTH))}` : "";
      this.byReason.set(reason, { reason: reason + shown, count: 1, line });
    }
  }

  get all(): Skipped[] {
    return [...this.byReason.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }
}
