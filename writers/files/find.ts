import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { dirname, extname, join, relative, resolve } from "node:path";
import { MasreadError } from "../../errors.ts";
import { decodeText, inputError, statOf, unreadable } from "../table/index.ts";
import { hasNoteExtension, readNoteFile } from "./read.ts";

interface FoundFiles {
  /** Absolute, and sorted. */
  files: string[];
  skipped: { path: string; reason: string }[];
}

/** Refused by name, since some of these are valid text to a decoder and yet hold nothing that reads as notes. */
const DOCUMENTS = /^\.(?:pdf|rtf|epub|docx?|xlsx?|pptx?|od[tsp]|pages|numbers)$/i;

/**
 * Expands files and folders. A file that is named must be readable. In a folder, hidden files, git-ignored files and
 * node_modules are passed over in silence, and any other file that cannot be read is listed in `skipped`.
 */
export async function findFiles(paths: string[]): Promise<FoundFiles> {
  /** By real path, so that a file counts once, by whatever links it was reached. */
  const files = new Map<string, string>();
  const skipped = new Map<string, string>();
  const keep = async (path: string): Promise<void> => {
    const real = await realpath(path);
    if (!files.has(real)) files.set(real, path);
  };

  for (const given of paths) {
    if (given === "") throw new MasreadError("INVALID_INPUT", "A path is empty.");
    const path = resolve(given);
    const stats = await statOf(path);
    if (!stats.isDirectory()) {
      // A pipe can be read only once, and a file is read twice.
      if (!stats.isFile()) throw inputError(path, undefined, "not a regular file. Pass its text on standard input.");
      await checkText(path);
      await keep(path);
      continue;
    }
    for (const entry of await listFolder(path)) {
      const reason = entry.isFile ? await reasonToSkip(entry.path) : "a link or a special file.";
      if (reason === undefined) await keep(entry.path);
      else skipped.set(entry.path, reason);
    }
  }
  for (const path of files.values()) skipped.delete(path);
  return {
    files: [...files.values()].sort(),
    skipped: [...skipped].map(([path, reason]) => ({ path, reason })).sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

/** By the repository's own `.git/info/exclude`, which globby does not read. */
async function excludedIn(folder: string): Promise<(path: string) => boolean> {
  for (let root = folder; ; root = dirname(root)) {
    if (existsSync(join(root, ".git"))) {
      const { default: ignore } = await import("ignore");
      const rules = ignore().add(await readFile(join(root, ".git", "info", "exclude"), "utf8").catch(() => ""));
      return (path) => rules.ignores(relative(root, path));
    }
    if (dirname(root) === root) return () => false;
  }
}

/** Links are not followed: one could lead to a hidden or ignored file, or round in a circle. */
async function listFolder(folder: string): Promise<{ path: string; isFile: boolean }[]> {
  const { globby } = await import("globby");
  try {
    const entries = await globby("**", {
      cwd: folder,
      gitignore: true,
      globalGitignore: true,
      ignore: ["**/node_modules/**"],
      followSymbolicLinks: false,
      onlyFiles: false,
      objectMode: true,
    });
    const excluded = await excludedIn(folder);
    return entries
      .filter(({ path, dirent }) => !dirent.isDirectory() && !excluded(join(folder, path)))
      .map(({ path, dirent }) => ({ path: join(folder, path), isFile: dirent.isFile() }));
  } catch (error) {
    throw unreadable(error instanceof Error && "path" in error ? String(error.path) : folder, error);
  }
}

/** Looks only at a file's start: enough to keep a package.json or a table of numbers from failing the whole folder. */
async function reasonToSkip(path: string): Promise<string | undefined> {
  if (!hasNoteExtension(path)) return "not Markdown, plain text, JSON, JSON Lines, CSV or TSV.";
  try {
    const file = readNoteFile(path);
    await (file.kind === "records" ? readFirst(file.notes) : checkText(path));
    return undefined;
  } catch (error) {
    if (!(error instanceof MasreadError)) throw error;
    return error.message.replace(path, "").replace(/^[:,] /, "");
  }
}

async function checkText(path: string): Promise<void> {
  if (DOCUMENTS.test(extname(path))) {
    throw inputError(path, undefined, `${extname(path)} files cannot be read. Save it as Markdown, plain text or CSV.`);
  }
  await readFirst(decodeText(path));
}

async function readFirst(items: AsyncIterable<unknown>): Promise<void> {
  const iterator = items[Symbol.asyncIterator]();
  await iterator.next();
  await iterator.return?.();
}
