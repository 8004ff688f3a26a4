import { createReadStream } from "node:fs";
import { extname, resolve } from "node:path";
import { splitPlainText } from "../split.ts";
import { readWholeText, tableFormatOf } from "../table/index.ts";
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

/** Whether the name says that the file holds notes. Any other text file is read only when it is named. */
export function hasNoteExtension(path: string): boolean {
  const extension = extname(path).toLowerCase();
  return MARKDOWN.has(extension) || PLAIN_TEXT.has(extension) || tableFormatOf(path) !== undefined;
}

export function readNoteFile(file: string): NoteFile {
  const path = resolve(file);
  const format = tableFormatOf(path);
  return format
    ? { path, kind: "records", notes: { [Symbol.asyncIterator]: () => readRecords(path, format) } }
    : { path, kind: "prose", notes: { [Symbol.asyncIterator]: () => readProse(path) } };
}

export async function readText(stream: NodeJS.ReadableStream): Promise<string> {
  return readWholeText(stream, "Standard input");
}

async function* readProse(path: string): AsyncGenerator<FileNote> {
  const text = await readWholeText(createReadStream(path), path);
  if (MARKDOWN.has(extname(path).toLowerCase())) {
    const { splitMarkdown } = await import("./markdown.ts");
    yield* splitMarkdown(text, path);
  } else {
    yield* splitPlainText(text);
  }
}
