/** Brings files into the store, so that adding a changed file again replaces what changed. */
import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { MasreadError } from "../../errors.ts";
import { realPath } from "../../paths.ts";
import type { NoteId } from "../../store/index.ts";
import { readNoteFile } from "../files/index.ts";
import type { NoteFile } from "../files/index.ts";
import { canonicalLabel, tidy } from "./note.ts";
import type { NewNote } from "./note.ts";
import { retire } from "./retire.ts";
import { writeNotes } from "./write.ts";
import type { Writing } from "./write.ts";

/** What a passage or record gets where its file does not say. */
export type Defaults = Pick<NewNote, "subject" | "scope" | "writer" | "at">;

async function* notesOf(file: NoteFile, defaults: Defaults): AsyncGenerator<NewNote> {
  for await (const found of file.notes) {
    const given = Object.entries(found).filter(([, value]) => value !== undefined);
    try {
      yield tidy({ ...defaults, ...Object.fromEntries(given), text: found.text });
    } catch (cause) {
      if (!(cause instanceof MasreadError)) throw cause;
      throw new MasreadError(cause.code, `${file.path}${found.line ? `, line ${found.line}` : ""}: ${cause.message}`);
    }
  }
}

export interface CheckedFile {
  path: string;
  notes: number;
  /** The places of the notes that the file repeats further on, where only the last counts, and those of these last ones. */
  earlier: Set<number>;
  last: Set<number>;
}

/** Reads a file to its end, so that a fault in it is met before anything is stored. */
export async function checkFile(path: string, defaults: Defaults, signal?: AbortSignal): Promise<CheckedFile> {
  const checked = { path, notes: 0, earlier: new Set<number>(), last: new Set<number>() };
  const places = new Map<string, number>();
  for await (const { text, subject, scope, ref, at } of notesOf(readNoteFile(path), defaults)) {
    signal?.throwIfAborted();
    const key = createHash("sha256")
      .update(JSON.stringify([text.normalize(), subject, scope, ref, at]))
      .digest("base64");
    const before = places.get(key);
    if (before !== undefined) {
      checked.earlier.add(before);
      checked.last.add(checked.notes);
    }
    places.set(key, checked.notes++);
  }
  return checked;
}

/** A file's path from `root`, the same on every system and by whichever linked folder it was reached. */
export function fileNameOf(path: string, root: string): string {
  // A link to a file goes by its own name.
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  const real = isLink ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  return relative(root, real).split(sep).join("/").normalize();
}

/** Returns the notes that the file once held and no longer does, which are now retracted. */
export async function importFile(
  { path, earlier, last }: CheckedFile,
  root: string,
  defaults: Defaults,
  writing: Writing,
): Promise<NoteId[]> {
  const { store } = writing;
  const file = readNoteFile(path);
  const name = fileNameOf(path, root);
  const originOf = (ref?: string): string => store.keys.name("origin", name, canonicalLabel(defaults.scope), ref);
  /** The origins that this pass speaks for: the whole of a prose file, even an empty one, and each id of a record. */
  const holdings = new Map<string, Set<NoteId>>();
  if (file.kind === "prose") holdings.set(originOf(), new Set());

  async function* placed(): AsyncGenerator<NewNote> {
    let place = -1;
    for await (const found of notesOf(file, defaults)) {
      if (earlier.has(++place)) continue;
      const note = {
        ...found,
        file: name,
        ref: found.ref ?? name,
        origin: originOf(found.ref),
        recurs: last.has(place),
      };
      if (found.ref && !holdings.has(note.origin)) holdings.set(note.origin, new Set());
      yield note;
    }
  }
  await writeNotes(placed(), {
    ...writing,
    onNote: (note, id, outcome) => {
      holdings.get(note.origin!)?.add(id);
      writing.onNote(note, id, outcome);
    },
  });
  return retire(store, holdings, { dryRun: writing.dryRun });
}
