import { resolve } from "node:path";
import { splitPlainText } from "../split.ts";
import { endingOf, readWholeText, tableFormatOf } from "../table/index.ts";
import { type FileNote, readRecords } from "./records.ts";

export interface NoteFile {
  /** Absolute. */
  path: string;
  kind: "prose" | "records";
  /** Already split. The file is opened when iteration starts, and afresh each time. */
  notes: AsyncIterable<FileNote>;
}

const MARKDOWN = new Set([".md", ".markdown", ".mdx"]);
const PLAIN_TEXT = new Set([".txt", ".text", ".rst"]);

/** Whether the name says that the file holds notes. Any other text file, and a gzipped one, is read only when it is named. */
export function hasNoteExtension(path: string): boolean {
  const ending = endingOf(path);
  return !/\.gz$/i.test(path) && (MARKDOWN.has(ending) || PLAIN_TEXT.has(ending) || tableFormatOf(path) !== undefined);
}

export function readNoteFile(file: string): NoteFile {
  const path = resolve(file);
  return tableFormatOf(path)
    ? { path, kind: "records", notes: { [Symbol.asyncIterator]: () => readRecords(path) } }
    : { path, kind: "prose", notes: { [Symbol.asyncIterator]: () => readProse(path) } };
}

export async function readText(stream: NodeJS.ReadableStream): Promise<string> {
  return readWholeText({ stream, name: "Standard input" });
}

async function* readProse(path: string): AsyncGenerator<FileNote> {
  const text = await readWholeText(path);
  if (MARKDOWN.has(endingOf(path))) {
    const { splitMarkdown } = await import("./markdown.ts");
    yield* splitMarkdown(text, path);
  } else {
    yield* splitPlainText(text, path);
  }
}
