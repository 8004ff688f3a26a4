/** Work that runs at once, and again whenever it is woken or has rested `everyMs`. Wakes during a run make one more. */
export class Chore {
  readonly #signal: AbortSignal;
  readonly #everyMs: number;
  #wake = (): void => undefined;

  constructor(signal: AbortSignal, everyMs: number) {
    this.#signal = signal;
    this.#everyMs = everyMs;
    signal.addEventListener("abort", () => this.wake());
  }

  wake(): void {
    this.#wake();
  }

  /** Ends when `work` throws, or the signal aborts. */
  async repeat(work: () => unknown): Promise<void> {
    while (!this.#signal.aborted) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      await work();
      const timer = setTimeout(this.#wake, this.#everyMs);
      await woken;
      clearTimeout(timer);
    }
  }
}
