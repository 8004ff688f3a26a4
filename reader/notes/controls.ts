/** The two reads that exist for comparison. They take the model's word, with no check and no second try. */
import { MasreadError } from "../../errors.ts";
import { noteText } from "../../model/index.ts";
import type { LiveNote } from "../../store/index.ts";
import type { Reads, Reply } from "../reads.ts";

function sourceText({ card: { subject, text } }: LiveNote): string {
  if (text === undefined)
    throw new MasreadError("INVALID_INPUT", "The text read needs sources, and this store keeps none.");
  return noteText({ subject, text });
}

export const CONTROLS: Record<"colocated" | "text", (reads: Reads, notes: LiveNote[]) => Promise<Reply>> = {
  /** Without a mask: all routed blocks in one cache. */
  colocated: (reads, notes) => reads.plain(notes),
  /** Without blocks: plain retrieval-augmented generation. */
  text: (reads, notes) => reads.plain([], { given: notes.map(sourceText).join("\n"), behind: notes }),
};
