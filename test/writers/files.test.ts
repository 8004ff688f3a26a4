import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../../limits.ts";
import { type FileNote, findFiles, readNoteFile, readText } from "../../writers/files/index.ts";
import { tempFolder } from "../fixtures.ts";

async function notesIn(name: string, content: string | Buffer) {
  const notes: FileNote[] = [];
  for await (const note of readNoteFile(join(tempFolder({ [name]: content }), name)).notes) notes.push(note);
  return notes;
}

describe("finding files", () => {
  it("never reads hidden files, ignored files or node_modules, also by a .gitignore above", async () => {
    const root = tempFolder({
      ".git/HEAD": "",
      ".gitignore": "secret*\n/docs (1)/build/\n",
      "docs (1)/.gitignore": "draft.md\n",
      "docs (1)/.env": "a",
      "docs (1)/.cache/a.md": "a",
      "docs (1)/secret.txt": "a",
      "docs (1)/draft.md": "a",
      "docs (1)/build/a.md": "a",
      "docs (1)/b/node_modules/a/README.md": "a",
      "docs (1)/b/C.MD": "a",
      "docs (1)/a.txt": "a",
    });
    const docs = join(root, "docs (1)");
    expect(await findFiles([docs, join(docs, "b"), join(docs, "a.txt")])).toEqual({
      files: [join(docs, "a.txt"), join(docs, "b", "C.MD")],
      skipped: [],
    });
  });

  it("lists what it cannot read in a folder, and why", async () => {
    const root = tempFolder({ "a.pdf": "%PDF", "b.txt": new Uint8Array([255, 0]), "package.json": '{"name":"x"}' });
    symlinkSync(root, join(root, "loop"), "junction");
    const { files, skipped } = await findFiles([root]);
    expect(files).toEqual([]);
    expect(skipped.map(({ path, reason }) => `${relative(root, path)}: ${reason}`)).toEqual([
      expect.stringMatching(/^a.pdf: not Markdown/),
      expect.stringMatching(/^b.txt: not UTF-8 text/),
      expect.stringMatching(/^loop: a link/),
      expect.stringMatching(/^package.json: no field is named "text"/),
    ]);
  });

  it("takes any text file that is named", async () => {
    const root = tempFolder({ "pump.log": "a" });
    const path = join(root, "pump.log");
    expect(await findFiles([root, path])).toEqual({ files: [path], skipped: [] });
  });

  it.each([
    ["missing.md", "no such file or folder"],
    ["a.PDF", ".PDF files cannot be read"],
    ["a.bin", "not UTF-8 text"],
  ])("refuses %s when it is named", async (name, message) => {
    const root = tempFolder({ "a.PDF": "%PDF-1.4", "a.bin": new Uint8Array([1, 0, 2]) });
    await expect(findFiles([join(root, name)])).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining(`${name}: ${message}`),
    });
  });
});

describe("reading notes", () => {
  it("sees headings only in Markdown", async () => {
    expect(await notesIn("a.MD", "\ufeff# Gate\n4410")).toEqual([{ text: "4410", subject: "Gate", line: 2 }]);
    expect(await notesIn("a.log", "# Gate\n4410")).toEqual([{ text: "# Gate\n4410", line: 1 }]);
  });

  it("reads every field of a record, and skips rows without text", async () => {
    const csv = " ID ;Title;CONTENT;Scope;Writer;At;Route by\n1;;;;;;\n007;Gate;4410;ops;bot;2024-05-18T12:00Z;code\n";
    const at = Date.UTC(2024, 4, 18, 12);
    expect(await notesIn("a.csv", csv)).toEqual([
      { text: "4410", subject: "Gate", ref: "007", scope: "ops", writer: "bot", at, routeBy: "code", line: 3 },
    ]);
  });

  it("reads a date with two readings as a later one shows, also in a gzipped file", async () => {
    const notes = await notesIn("a.csv.gz", gzipSync("text,at\na,01/02/2024 10:00Z\nb,13/02/2024 10:00Z\n"));
    expect(notes.map(({ at }) => at)).toEqual([Date.UTC(2024, 1, 1, 10), Date.UTC(2024, 1, 13, 10)]);
  });

  it("prefers ref to id, and makes numbers text", async () => {
    expect(await notesIn("a.jsonl", '{"id":"x","ref":0,"text":"a"}\n{"id":2,"ref":null,"text":61}')).toEqual([
      { text: "a", ref: "0", line: 1 },
      { text: "61", ref: "2", line: 2 },
    ]);
  });

  it.each(['[{"text":"a"}]', '{"text":"a","links":[{"url":"b"}]}', '{"count":1,"tags":["b"],"notes":[{"text":"a"}]}'])(
    "finds the record in %s",
    async (json) => {
      expect(await notesIn("a.json", json)).toEqual([{ text: "a" }]);
    },
  );

  it("splits a long record into passages that share its id and line", async () => {
    const paragraphs = ["a", "b", "c", "d", "e"].map((letter) => letter.repeat(800));
    const notes = await notesIn("a.jsonl", `\n${JSON.stringify({ id: 1, text: paragraphs.join("\n\n") })}`);
    expect(notes).toEqual(paragraphs.map((text) => ({ text, ref: "1", line: 2 })));
  });

  it.each(["a.md", "a.csv", "a.json", "a.jsonl"])("finds no notes in an empty %s", async (name) => {
    expect(await notesIn(name, "\n")).toEqual([]);
  });

  it.each([
    ["a.csv", "name,body\na,b\n", 'a.csv: no field is named "text" or "content". Its fields are "name", "body".'],
    ["a.csv", "text,at\na,01/02/2024\n", 'a.csv, line 2: "01/02/2024" may have the day or the month first.'],
    ["a.json", '[{"text":"a"},{"text":["b"]}]', 'a.json, record 2: "text" must be text, not a list.'],
    ["a.jsonl", '{"text":"a","id":12345678901234567890}', 'a.jsonl, line 1: "id" has too many digits'],
  ])("refuses %s holding %j", async (name, content, message) => {
    await expect(notesIn(name, content)).rejects.toThrow(message);
  });
});

describe("standard input", () => {
  it("joins a character that arrives in two pieces", async () => {
    expect(await readText(Readable.from([Buffer.from([0x61, 0xc3]), Buffer.from([0xa9])]))).toBe("aé");
  });

  it("stops at the limit", async () => {
    const chunks = Array.from({ length: LIMITS.textBytes / 2 ** 20 + 1 }).fill(Buffer.alloc(2 ** 20, "a"));
    await expect(readText(Readable.from(chunks))).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });
});
