import { SingleBar } from "cli-progress";
import prettyBytes from "pretty-bytes";
import type { Progress } from "../../progress.ts";

/** A task that is over sooner than this shows no bar. */
const QUIET_MS = 400;

/** Without a terminal, a line is logged this often. */
const LOG_EVERY_MS = 5000;

function amountOf({ done, total, unit }: Progress): string {
  const format = (count: number): string => (unit === "bytes" ? prettyBytes(count) : count.toLocaleString("en"));
  if (total === undefined && done === 0) return "";
  return `${format(done)}${total === undefined ? "" : ` / ${format(total)}`}${unit === "bytes" ? "" : ` ${unit}`}`;
}

/** Shows one task at a time on stderr. */
export class ProgressBars {
  #current: { task: string; since: number; bar?: SingleBar } | undefined;

  readonly update = (progress: Progress): void => {
    const { task, done, total } = progress;
    if (this.#current?.task !== task) {
      this.stop();
      this.#current = { task, since: Date.now() };
    }
    const current = this.#current;
    const payload = { amount: amountOf(progress) };
    if (current.bar) return current.bar.update(done, payload);
    if (Date.now() - current.since < QUIET_MS || done === total) return;
    current.bar = new SingleBar({
      format: total === undefined ? `${task} {amount}` : `${task} [{bar}] {amount}, {eta_formatted} left`,
      barsize: 24,
      linewrap: true,
      noTTYOutput: true,
      notTTYSchedule: LOG_EVERY_MS,
      etaBuffer: 200,
      stream: process.stderr,
    });
    current.bar.start(total ?? Number.MAX_SAFE_INTEGER, done, payload);
  };

  stop(): void {
    this.#current?.bar?.stop();
    this.#current = undefined;
  }
}
