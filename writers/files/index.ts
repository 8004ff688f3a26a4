export { findFiles } from "./find.ts";
export { type NoteFile, readNoteFile, readText } from "./read.ts";
export type { FileNote } from "./records.ts";
