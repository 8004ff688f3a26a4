/** The forms of input that `add` takes. */
import { z } from "zod";
import { MasreadError } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import type { Sketch } from "../sketch/index.ts";
import { canonicalStreamName } from "../store/index.ts";
import { checkFile, findFiles, importFile, passagesOf, sketchIdentities, writeNotes } from "../writers/index.ts";
import type { CheckedFile, NewNote, Writing } from "../writers/index.ts";
import { checked, Time, toMilliseconds } from "./options.ts";
import type { Replica } from "./replica.ts";

export interface NoteInput {
  text: string;
  /** What the note is about. Routing gives it extra weight. */
  subject?: string;
  /** Your own name for it, which comes back with answers. */
  ref?: string;
  scope?: string;
  writer?: string;
  /** When it was true or learnt. By default, now. */
  at?: Time;
  /** The id, or ids, of the notes that it retires. */
  replaces?: string | string[];
  /** Stands in for the text and the subject in routing. */
  routeBy?: string;
  /** By stream: identities that count in it for as long as the note is live. */
  identities?: Record<string, string | string[]>;
}

/** Files and folders: Markdown, plain text, JSON, JSON Lines, CSV. */
export interface FilesInput {
  files: string[];
}

export type AddInput =
  string | NoteInput | FilesInput | Iterable<string | NoteInput> | AsyncIterable<string | NoteInput>;

/** `subject`, `scope`, `writer` and `at` apply to each note that has none of its own. */
export type InputOptions = CallOptions & Pick<NoteInput, "subject" | "scope" | "writer" | "at">;

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);
const Scope = Text.refine((scope) => scope?.trim() !== "", "must not be empty");
const Defaults = z.object({ subject: Text, scope: Scope, writer: Text, at: Time.optional() });
const Identity = z.string().trim().min(1);
// Strict, because a misspelt `scope` would put the note where every reader sees it.
const Note = z.strictObject({
  ...Defaults.shape,
  text: z.string(),
  ref: Text,
  routeBy: Text,
  identities: z.record(z.string(), z.union([Identity, z.array(Identity).min(1)])).default({}),
  replaces: z.union([z.string(), z.array(z.string())]).optional(),
});
const Files = z.strictObject({ files: z.array(z.string()).min(1) });
type Defaults = Pick<NewNote, "subject" | "scope" | "writer" | "at">;

/** A replacement stays about the same subject, and in the same scope, unless it says otherwise. */
function toNotes(input: unknown, defaults: Defaults, replica: Replica): NewNote[] {
  const note = checked(Note, typeof input === "string" ? { text: input } : input, "note");
  const replaces = [note.replaces ?? []]
    .flat()
    .flatMap((prefix) => replica.store.notes.passages(replica.store.notes.resolve(prefix)));
  const old = replaces[0] && replica.store.notes.get(replaces[0])?.card;
  const sketches = Object.entries(note.identities).map(([stream, identities]): [string, Sketch] => {
    const name = canonicalStreamName(stream);
    return [name, sketchIdentities(replica.exists ? replica.store : undefined, name, [identities].flat())];
  });
  return passagesOf({
    ...note,
    subject: note.subject ?? defaults.subject ?? old?.subject,
    scope: note.scope ?? defaults.scope ?? old?.scope,
    writer: note.writer ?? defaults.writer,
    at: toMilliseconds(note.at) ?? defaults.at,
    replaces,
    sketches,
  });
}

/** Input that is checked as far as it can be before anything is written. */
export interface Prepared {
  total?: number;
  unread?: { path: string; reason: string }[];
  /** Returns how many notes it retracted. */
  write(writing: Writing): Promise<number>;
}

async function prepareFiles(
  input: unknown,
  defaults: Defaults,
  replica: Replica,
  signal?: AbortSignal,
): Promise<Prepared> {
  const { files, skipped } = await findFiles(checked(Files, input, "files").files);
  if (files.length === 0) {
    const why = skipped[0] ? ` ${skipped[0].path}: ${skipped[0].reason}` : "";
    throw new MasreadError("INVALID_INPUT", `Found no Markdown, text, JSON or CSV file to read.${why}`);
  }
  const checkedFiles: CheckedFile[] = [];
  for (const path of files) checkedFiles.push(await checkFile(path, defaults, signal));
  const total = checkedFiles.reduce((sum, { notes, earlier }) => sum + notes - earlier.size, 0);
  const write = async (writing: Writing): Promise<number> => {
    let retracted = 0;
    for (const file of checkedFiles) retracted += (await importFile(file, replica.root, defaults, writing)).length;
    return retracted;
  };
  return { total, unread: skipped, write };
}

export async function prepare(input: AddInput, options: InputOptions, replica: Replica): Promise<Prepared> {
  const given = checked(Defaults, options, "options");
  const defaults = { ...given, at: toMilliseconds(given.at) };
  const has = (key: PropertyKey): boolean => typeof input === "object" && input !== null && key in input;
  if (has("files")) return prepareFiles(input, defaults, replica, options.signal);
  if (Array.isArray(input) || !(has(Symbol.iterator) || has(Symbol.asyncIterator))) {
    const notes = [input].flat().flatMap((note) => toNotes(note, defaults, replica));
    return { total: notes.length, write: (writing) => writeNotes(notes, writing).then(() => 0) };
  }
  async function* streamed(): AsyncGenerator<NewNote> {
    for await (const note of input as AsyncIterable<unknown>) yield* toNotes(note, defaults, replica);
  }
  return { write: (writing) => writeNotes(streamed(), writing).then(() => 0) };
}
