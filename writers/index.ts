export { findFiles, readText } from "./files/index.ts";
export { encodeNote, sourceOf } from "./notes/encode.ts";
export { checkFile, importFile } from "./notes/import.ts";
export { canonicalLabel, passagesOf } from "./notes/note.ts";
export type { NewNote } from "./notes/note.ts";
export type { Outcome } from "./notes/plan.ts";
export { writeNotes } from "./notes/write.ts";
export type { Writing } from "./notes/write.ts";
export { parseTime } from "./time.ts";
