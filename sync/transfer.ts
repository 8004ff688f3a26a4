import { toMasreadError } from "../errors.ts";
import type { CallOptions, Progress } from "../progress.ts";
import type { NoteId, Store } from "../store/index.ts";

export interface TransferOptions extends CallOptions {
  /** Whether blocks move too. Default: true. */
  blocks?: boolean;
  /** The fingerprints of the models whose blocks this replica takes. Default: any. */
  models?: string[];
}

export interface Moved {
  fragments: number;
  blocks: number;
  bytes: number;
}

export interface Refusal {
  /** A fragment's id, or a block's hash. */
  id: string;
  what: "fragment" | "block";
  by: "relay" | "replica";
  reason: string;
}

/** What came into a replica, by any route. */
export interface Intake {
  received: Moved;
  refused: Refusal[];
  /** Notes that arrived, and that replace the same note as another live one does. */
  conflicts: NoteId[];
  /** Of this replica's set, afterwards. */
  digest: string;
}

/** One sync, import or merge: its options, and what it has done so far. It outlives retries. */
export class Transfer {
  readonly store: Store;
  readonly options: TransferOptions;
  readonly sent: Moved = { fragments: 0, blocks: 0, bytes: 0 };
  readonly received: Moved = { fragments: 0, blocks: 0, bytes: 0 };
  /** By id. */
  readonly refused = new Map<string, Refusal>();
  /** The notes that arrived as replacements of others. */
  readonly replacing = new Set<NoteId>();

  constructor(store: Store, options: TransferOptions) {
    this.store = store;
    this.options = options;
  }

  refuse(refusal: Refusal): void {
    this.refused.set(refusal.id, refusal);
  }

  /** Reports progress, which is also where a transfer stops when it is told to. */
  advance(progress: Progress): void {
    this.options.signal?.throwIfAborted();
    this.options.onProgress?.(progress);
  }

  takes(model: string): boolean {
    return this.options.blocks !== false && (this.options.models?.includes(model) ?? true);
  }

  intake(): Intake {
    const { notes, fragments } = this.store;
    const conflicts = [...this.replacing].filter((note) => notes.live(note) && notes.conflicts(note).length > 0);
    return { received: this.received, refused: [...this.refused.values()], conflicts, digest: fragments.digest() };
  }
}

/** The edge of this folder: whatever `work` throws leaves as a `MasreadError`. */
export async function guarded<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (cause) {
    // An abort surfaces as the signal's own reason, or as whatever it broke.
    throw toMasreadError(signal?.aborted ? Object.assign(new Error("", { cause }), { name: "AbortError" }) : cause);
  }
}
