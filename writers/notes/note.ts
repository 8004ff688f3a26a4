import { createHash } from "node:crypto";
import { MasreadError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import type { Sketch } from "../../sketch/index.ts";
import type { Meaning, NoteId } from "../../store/index.ts";
import { splitNote } from "../split.ts";

/** A note on its way in. */
export interface NewNote {
  text: string;
  subject?: string;
  scope?: string;
  writer?: string;
  ref?: string;
  /** Stands in for the text in all tagging and embedding. */
  routeBy?: string;
  /** Its vector, once that has been made. */
  meaning?: Meaning;
  /** In milliseconds. Without it, the time of writing. */
  at?: number;
  replaces?: NoteId[];
  /** By stream: what the note adds to its count, for as long as the note is live. */
  sketches?: [stream: string, sketch: Sketch][];
  /** The kind of event, for a finding. */
  finding?: string;
  /** Names the long text that it is a passage of. */
  whole?: string;
  /** It stands more than once in its file, and `line` is the last. */
  recurs?: boolean;
  file?: string;
  line?: number;
  /** Set by an import, which leaves alone what is unchanged or was forgotten. See `Origins`. */
  origin?: string;
}

function within(name: string, value: string, limit: number): void {
  const size = Buffer.byteLength(value);
  if (size > limit) throw new MasreadError("LIMIT_EXCEEDED", `The ${name} has ${size} bytes. The limit is ${limit}.`);
}

/** One spelling for labels that look the same. An empty label is none. */
export function canonicalLabel(label: string | undefined): string | undefined {
  return label?.toWellFormed().normalize().trim() || undefined;
}

/** Checks the labels against their limits, and puts them in canonical form. */
export function tidy(note: NewNote): NewNote {
  const tidied = { ...note };
  for (const name of ["subject", "scope", "writer", "ref", "routeBy"] as const) {
    within(name, note[name] ?? "", name === "routeBy" ? LIMITS.routeByBytes : LIMITS.labelBytes);
    tidied[name] = canonicalLabel(note[name]);
  }
  return tidied;
}

/** A text as one note or, when it is long, as several. */
export function passagesOf(note: NewNote): NewNote[] {
  within("text", note.text, LIMITS.textBytes);
  const tidied = tidy(note);
  const passages = splitNote(note.text);
  if (passages.length === 0) throw new MasreadError("INVALID_INPUT", "The note has no text.");
  const whole =
    passages.length > 1
      ? createHash("sha256")
          .update(JSON.stringify([note.text, tidied.subject, tidied.scope, tidied.ref]))
          .digest("hex")
      : undefined;
  // Several notes that replace the same one would be a conflict, so the first stands for them all.
  return passages.map(({ text, line }, i) => ({
    ...tidied,
    text,
    whole,
    line: passages.length > 1 ? line : undefined,
    replaces: i === 0 ? note.replaces : undefined,
  }));
}
