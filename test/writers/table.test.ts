import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { LIMITS, TABLE_LIMITS } from "../../limits.ts";
import { fieldKey, readDecimal, readRows } from "../../writers/table/index.ts";
import type { RowOptions } from "../../writers/table/rows.ts";

/** The header, then each row as its line and its cells. */
async function read(text: string | Buffer, options: RowOptions = {}, chunkSize = 2 ** 16) {
  const bytes = Buffer.from(text);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  const all: unknown[] = [];
  let names: readonly string[] | undefined;
  for await (const { fields, rows } of readRows(
    { name: "t", stream: Readable.from(chunks) },
    { format: "csv", ...options },
  )) {
    if (!names) all.push((names = fields ?? rows[0]?.fields ?? []));
    for (const row of rows) all.push([row.line, ...names.map((field) => row.get(fieldKey(field)))]);
  }
  return all;
}

describe("delimited text", () => {
  it.each([
    ["semicolons", "id;text\n1;a, b", 2],
    ["tabs", "id\ttext\n1\ta, b\n", 2],
    ["pipes", "id|text\n1|a, b\n", 2],
    ["a sep= line and a byte-order mark", "\ufeffsep=;\r\nid;text\r\n1;a, b\r\n", 3],
    ["CR endings", 'id,text\r1,"a, b"\r', 2],
    ["empty rows", '\n,\nid,text\n\n , \n1,"a, b"\n,\n', 6],
    ["padding", ' id , text ,,\n1 , "a, b" ,,\n', 2],
    ["title rows", "Notes, May 2024\nExported today\nid;text\n1;a, b\n", 4],
    ["a padded title", 'Notes,\n,\nid,text\n1,"a, b"\n', 4],
    ["a comment", '# notes, exported today\nid,text\n1,"a, b"\n', 3],
    ["a rule under the header", "id|text\n--|:----\n1|a, b\n", 3],
    ["a repeated header", "id;text\n1;a, b\nid;text\n", 2],
  ])("reads %s", async (_, text, line) => {
    for (const fields of [[], ["text"]]) {
      expect(await read(text, { expect: fields })).toEqual([
        ["id", "text"],
        [line, "1", "a, b"],
      ]);
    }
  });

  it("is not misled by decimal commas", async () => {
    expect((await read("a;b\n1,5;2,5\n3,5;4,5\n"))[1]).toEqual([2, "1,5", "2,5"]);
    expect(await read("value\n1,5\n2,5\n")).toEqual([["value"], [2, "1,5"], [3, "2,5"]]);
  });

  it("keeps the commas in a single column", async () => {
    expect(await read('text\na, b\n"c, d"\n', { expect: ["text"] })).toEqual([["text"], [2, "a, b"], [3, "c, d"]]);
  });

  it("keeps quotes that are only part of the text", async () => {
    expect((await read('a\tb\n5" pipe\t"Stop" she said\n'))[1]).toEqual([2, '5" pipe', '"Stop" she said']);
  });

  it("does not take a row of data for the header", async () => {
    expect((await read("type,body\ntext,hello\n", { expect: ["text"] }))[0]).toEqual(["type", "body"]);
  });

  it.each([
    ["id,text\n1,a\n2,b, c\n", "t, line 3: the row has 3 cells, but the header on line 1 has 2."],
    ["id,text\n1,a\nb\n2,c\n", "t, line 3: the row has 1 cell,"],
    ['id,text\n1,a\n2,"b\n3,c\n', "t, line 3: a quote opens here and is never closed."],
    ['id,text\n1,"a\n2,"b"\n', "t, line 2: the quotes do not pair up."],
    ['id,text\n1,"a \\"b\\""\n', "t, line 2: the quotes do not pair up."],
    ["a,b;c\n1,2;3\n", 't, line 1: the columns may be separated by "," or by ";".'],
    ["id,text\n1,a\ntext,id\nb,2\n", "t, line 3: a second header has the columns in another order."],
    ["1,2\n3,4\n", "t, line 1: there is no header."],
    ["text,Text\na,b\n", 't, line 1: more than one column is named "text".'],
    [Buffer.from("text\ncafé", "latin1"), "t: not UTF-8 text"],
    [Buffer.from("text\na", "utf16le"), "t: not UTF-8 text"],
  ])("refuses %j with its line and cause", async (text, message) => {
    await expect(read(text)).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining(message),
    });
  });

  it("reads back any cells and their lines, however the bytes arrive", async () => {
    const cell = fc.string({ unit: fc.constantFrom("a", "é", "😀", " ", '"', ",", ";", "\t", "\n", "\r\n", "\r") });
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(cell, cell), { maxLength: 90, size: "max" }),
        fc.constantFrom(",", ";", "\t", "|"),
        fc.constantFrom("\n", "\r\n", "\r"),
        fc.integer({ min: 1, max: 200 }),
        async (rows, delimiter, ending, chunkSize) => {
          const quote = (text: string) => (/[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
          let text = ["id", "text", "more"].join(delimiter) + ending;
          const expected = rows.map((cells, i) => {
            const line = text.split(/\r\n?|\n/).length;
            text += [i, ...cells.map(quote)].join(delimiter) + ending;
            return [line, String(i), ...cells.map((value) => value.trim())];
          });
          expect((await read(text, { expect: ["text"] }, chunkSize)).slice(1)).toEqual(expected);
        },
      ),
      { seed: 1 },
    );
  });

  it.each([
    ["csv", "id,text\n1,a\n"],
    ["jsonl", '{"text":"a"}\n'],
  ] as const)("streams %s, and closes an endless input when the reader stops", async (format, line) => {
    let closed = false;
    const endless = async function* () {
      try {
        for (;;) yield line;
      } finally {
        closed = true;
      }
    };
    for await (const _ of readRows(endless(), { format })) break;
    await vi.waitFor(() => expect(closed).toBe(true));
  });
});

describe("JSON", () => {
  it("gives each line of JSON Lines its number, and matches keys in any case", async () => {
    expect(await read('{"a":1}\r\n\r\n{"A":[2]}', { format: "jsonl" })).toEqual([["a"], [1, 1], [3, [2]]]);
  });

  it.each([
    '[{"a":1},\n{"a":2}]',
    '{"a":1}\n{"a":2}',
    '{\n  "a": 1\n}\n{\n  "a": 2\n}\n',
    '{"rows":[\n{"a":1},{"a":2}]}',
  ])("finds the records in %j, plain or gzipped", async (text) => {
    for (const bytes of [text, gzipSync(text)]) {
      expect((await read(bytes, { format: "json" }, 1)).map((row) => (row as unknown[]).at(-1))).toEqual(["a", 1, 2]);
    }
  });

  it("reads an array under the ending of JSON Lines", async () => {
    expect(await read('[{"a":1}]', { format: "jsonl" })).toEqual([["a"], [undefined, 1]]);
  });

  it.each([
    ["jsonl", '{"a":1}\n{"a":', "t, line 2: not JSON"],
    ["jsonl", '{"a":1}\n7', "t, line 2: not a record"],
    ["json", '[\n{"a":1},\n{a:2}]', "t, line 3: not JSON"],
    ["json", '{"a":[{}],"b":[{}]}', 'several lists of records ("a", "b")'],
  ] as const)("refuses %s %j", async (format, text, message) => {
    await expect(read(text, { format })).rejects.toThrow(message);
  });
});

describe("plain rows, which are read without the parser", () => {
  it("give the cells and the faults that the parser gives", async () => {
    const cell = fc.constantFrom(
      "a",
      "b",
      "a",
      "",
      " a ",
      '"a"',
      '"a,b"',
      '""',
      '"a""b"',
      ' "a"',
      '"a"b',
      'a"',
      '"',
      "é",
    );
    const line = fc.oneof(
      { arbitrary: fc.tuple(cell, cell), weight: 9 },
      { arbitrary: fc.array(cell, { maxLength: 3 }), weight: 1 },
    );
    const outcome = (text: string) => read(text, { expect: ["b"] }).catch((error: Error) => error.message);
    await fc.assert(
      fc.asyncProperty(fc.array(line, { maxLength: 3 }), fc.constantFrom("\n", "\r\n"), async (lines, ending) => {
        const text = ["sep=,", "a,b", ...lines.map((cells) => cells.join(","))].join(ending);
        // Without its last line break, a text is never taken for plain.
        expect(await outcome(text + ending)).toEqual(await outcome(text.endsWith("\n") ? `${text} ` : text));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("limits", () => {
  it.each<[string, () => string, RowOptions]>([
    ["line 1: more than 100,000 columns", () => `${"a,".repeat(TABLE_LIMITS.columns)}a\n`, {}],
    ["line 2: more than 64 MiB in one line", () => `a\n${"a".repeat(LIMITS.textBytes + 1)}\n`, {}],
    ["line 2: more than 2,000,000 lines in one row", () => `a,b\n1,"${"a\n".repeat(LIMITS.textLines + 1)}`, {}],
    ["more than 10,000,000 brackets", () => "[".repeat(TABLE_LIMITS.jsonMarks + 1), { format: "json" }],
    ["line 2: more than 5 seconds spent in --pattern", () => `a\n${"a".repeat(60)}!\n`, { format: /^(?<a>(a+)+)$/ }],
  ])("refuses %s", async (message, make, options) => {
    await expect(read(make(), options)).rejects.toMatchObject({
      code: "LIMIT_EXCEEDED",
      message: expect.stringContaining(message),
    });
  });
});

describe("numbers", () => {
  it.each([
    ["1.10", "1.10"],
    ["−1,5", "-1.5"],
    ["0,125", "0.125"],
    ["1.234,50", "1234.50"],
    ["1,234,567", "1234567"],
    ["1\u202f234.5", "1234.5"],
    ["007", undefined],
    ["1.2.3", undefined],
    [".", undefined],
  ])("reads %s as %s", (text, decimal) => {
    expect(readDecimal(text)).toBe(decimal);
  });
});
