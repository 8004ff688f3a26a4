/**
 * A last line with no line break may be whole, or a writer may be in the middle of it. It counts either way, but apart,
 * under a mark of where its input ended. A later pass that goes on beyond such a mark has read the whole line.
 */
import { createHash } from "node:crypto";
import { basename } from "node:path";

/** The bytes before an end by which an input is known again. */
const MARK_BYTES = 256;

export interface End {
  size: number;
  hash: string;
}

/** Follows one input, to mark its end and to see which earlier ends it passes. */
export class EndWatch {
  readonly passed: End[] = [];
  readonly #earlier: readonly End[];
  readonly #name: string;
  #size = 0;
  #recent: Uint8Array = new Uint8Array();

  constructor(name: string, earlier: readonly End[]) {
    this.#name = basename(name);
    this.#earlier = earlier;
  }

  see(chunk: Uint8Array): void {
    const upTo = (length: number): Uint8Array =>
      Buffer.concat([this.#recent, chunk.subarray(Math.max(0, length - MARK_BYTES), length)]).subarray(-MARK_BYTES);
    for (const end of this.#earlier) {
      const inside = end.size - this.#size;
      if (inside >= 0 && inside < chunk.length && this.#hash(upTo(inside)) === end.hash) this.passed.push(end);
    }
    this.#recent = upTo(chunk.length);
    this.#size += chunk.length;
  }

  get end(): End {
    return { size: this.#size, hash: this.#hash(this.#recent) };
  }

  /** A few bytes could start any file, so a short input is known by its name too. */
  #hash(bytes: Uint8Array): string {
    return createHash("sha256")
      .update(bytes.length < MARK_BYTES ? this.#name : "")
      .update(bytes)
      .digest("hex");
  }
}
