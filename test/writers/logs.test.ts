import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { Sketch } from "../../sketch/index.ts";
import {
  canonicalDefinition,
  canonicalIdentity,
  type Definition,
  sketchInputs,
  type SketchOptions,
} from "../../writers/logs/index.ts";
import { tempFolder } from "../fixtures.ts";

const sketch = (text: string | Buffer, definition: Definition, options?: SketchOptions) =>
  sketchInputs([Readable.from([text])], definition, options);

async function counts(text: string | Buffer, definition: Definition, options?: SketchOptions) {
  const { groups } = await sketch(text, definition, options);
  return Object.fromEntries([...groups].map(([name, group]) => [name, group.count().distinct]));
}

const EVENTS = [
  ["10.0.0.1", "2015-05-17T23:30:00Z", 200, "Zoë 1"],
  ["10.0.0.12", "2015-05-18T00:10:00Z", 500, "curl/7"],
  ["10.0.0.1", "2015-05-18T14:05:59Z", 503, "curl/7"],
  ["10.0.0.123", "2015-05-18T14:06:00Z", 404, "Wget, 1"],
] as const;
const lines = (format: (event: (typeof EVENTS)[number]) => string) =>
  EVENTS.map((event) => `${format(event)}\n`).join("");
const apacheTime = (time: string) => `[${time.slice(8, 10)}/May/2015:${time.slice(11, 19)} +0000]`;
const CSV = `IP,Status,Time,Agent\n${lines(([ip, time, status, agent]) => `${ip},${status},${time},"${agent}"`)}`;
const LOGS: [string, string, string?][] = [
  ["CSV", CSV],
  [
    "TSV",
    `timestamp\tagent\tstatus\tip\n${lines(([ip, time, status, agent]) => [time, agent, status, ip].join("\t"))}`,
  ],
  ["JSON Lines", lines(([ip, time, status, agent]) => JSON.stringify({ ip, ts: Date.parse(time), status, agent }))],
  [
    "a combined log",
    lines(
      ([ip, time, status, agent]) => `${ip} - - ${apacheTime(time)} "GET /a?b HTTP/1.1" ${status} 512 "-" "${agent}"`,
    ),
  ],
  [
    "a pattern",
    lines(([ip, time, status, agent]) => `${time} ${status} <${agent}> ${ip}`),
    String.raw`(?P<time>\S+) (?<status>\d+) <(?<agent>.*)> (?<ip>\S+)`,
  ],
];

describe.each(LOGS)("%s", (_, text, pattern) => {
  it("is counted by day, plain or gzipped, from a file or a pipe", async () => {
    const definition = { id: "ip", by: "time:day", pattern };
    expect(await counts(text, definition)).toEqual({ "2015-05-17": 1, "2015-05-18": 3 });
    const folder = tempFolder({
      "a.log": text.replaceAll("\n", "\r\n"),
      "b.gz": gzipSync(text),
      empty: "",
    });
    const result = await sketchInputs(
      ["a.log", "b.gz", "empty"].map((name) => join(folder, name)),
      definition,
    );
    expect(result).toEqual({ ...(await sketch(text, definition)), lines: 8, matched: 8 });
  });

  it("gives nothing, wherever it is cut, that the whole does not", async () => {
    const bytes = Buffer.from(text);
    for (const definition of [
      { id: "ip", by: "agent" },
      { id: "agent", by: "time:minute" },
    ].map((own) => ({ ...own, pattern }))) {
      const whole = (await sketch(bytes, definition)).groups;
      for (let end = bytes.indexOf("\n", bytes.indexOf("Zo")); end < bytes.length; end++) {
        for (const [name, part] of (
          await sketch(Buffer.concat([bytes, bytes.subarray(bytes.indexOf("\n") + 1, end)]), definition)
        ).groups) {
          expect(Sketch.union([part, whole.get(name) ?? new Sketch()]).toBytes()).toEqual(whole.get(name)?.toBytes());
        }
      }
    }
  });

  it("lists its fields for a misspelt one", async () => {
    await expect(sketch(text, { id: "ip", where: ["stauts>=500"], pattern })).rejects.toThrow(
      /no field is named "stauts". Its fields are .*"status"/i,
    );
  });
});

describe("a last line with no line break", () => {
  it("counts with the rest if the fields that are used are whole, and else apart", async () => {
    expect(await counts("a,b\n1,2\n3,4", { id: "a" })).toEqual({ "": 2 });
    expect(await sketch("a,b\n1,2\n3,4", { id: "b" })).toMatchObject({ matched: 2, tails: [{ end: { size: 11 } }] });
  });

  it("is left out if its file grows", async () => {
    const halfWritten = {
      matched: 1,
      tails: [],
      skipped: { examples: [{ reason: expect.stringContaining("half written") }] },
    };
    const file = join(tempFolder({ "live.csv": "user\nalpha\nal" }), "live.csv");
    const onProgress = () => void setTimeout(() => appendFileSync(file, "pha\n"), 100);
    expect(await sketchInputs([file], { id: "user" }, { onProgress })).toMatchObject(halfWritten);
  });

  it.each([4095, 4096, 8192])("counts in a file or a stream of %i bytes that does not grow", async (size) => {
    const text = `${"user\nalpha".padEnd(size - 3)}\nal`;
    const file = join(tempFolder({ "whole.csv": text }), "whole.csv");
    const whole = { matched: 2, skipped: { count: 0 } };
    expect(await sketchInputs([file], { id: "user" }, {})).toMatchObject(whole);
    expect(await sketch(text, { id: "user" })).toMatchObject(whole);
  });

  it("is taken back by the whole file, also once that is gzipped", async () => {
    const { tails, unended } = await sketch("user\nalpha\nal", { id: "user" });
    const ends = tails.map(({ end }) => end);
    expect(unended).toEqual(["stdin"]);
    expect((await sketch(gzipSync("user\nalpha\nalpha\n"), { id: "user" }, { ends })).passed).toEqual([ends[0]]);
  });

  it("may end inside a character", async () => {
    expect(await counts(Buffer.from("a\nx\né").subarray(0, -1), { id: "a" })).toEqual({ "": 1 });
  });
});

describe("access logs", () => {
  const line = `10.0.0.1 - ana ${apacheTime(EVENTS[0][1])} "GET /a?b=1 HTTP/1.1" 200 -`;

  it.each([
    [line, ["client=10.0.0.1", "user=ana", "method=GET", "path=/a", "query=b=1", "url=/a?b=1", "bytes=0", "agent="]],
    [`shop.example:443 ${line}`, ["ip=10.0.0.1", "vhost~shop"]],
    [`${line.replace("10.0.0.1", "fe80::1")} "/r" "a \\"b\\"" "-" 0.2`, ["ip=fe80::1", "referrer=/r", "User-Agent~b"]],
    [line.replace("10.0.0.1", "\x1b[32m10.0.0.1\x1b[0m"), ["ip=10.0.0.1"]],
    [`${line} "-" "cut sh`, ["status=200"]],
  ])("names the fields of %s", async (text, where) => {
    expect(await counts(`${text}\n`, { id: "ip", where })).toEqual({ "": 1 });
  });
});

describe("conditions", () => {
  it.each([
    [["status>=500"], 2],
    [["status < 1000", "status != 200.0"], 3],
    [["agent=curl/7"], 2],
    [["agent !~ 'curl'"], 2],
    [["agent=Zoe\u0308 1"], 1],
    [["time=2015-05-18"], 3],
    [["time!=18 May 2015"], 1],
    [["time<=2015-05-18 14:05"], 3],
    [["time>2015-05-17"], 3],
    [["time<2015-05-18T02:00+02:00"], 1],
  ])("%j matches %i rows, also in canonical form", async (where, matched) => {
    for (const definition of [{ id: "ip", where }, canonicalDefinition({ id: "ip", where })]) {
      expect(await sketch(CSV, definition)).toMatchObject({ lines: 4, matched, skipped: { count: 0 } });
    }
  });

  it("compare amounts of one currency", async () => {
    const definition = { id: "id", where: ["n>1000"] };
    expect(await counts('id,n\na,"$1,200.50"\nb,$900\nc,2000\n', definition)).toEqual({ "": 2 });
    await expect(sketch("id,n\na,$5\nb,€5\n", definition)).rejects.toThrow("another unit");
  });

  it("read 1.234 as the column's other numbers show, and ask where semicolons leave it open", async () => {
    const definition = { id: "id", where: ["n>1000"] };
    const text = "id;n\na;1.234\nb;2.500\n";
    expect((await sketch(`${text}c;7,5\n`, definition)).matched).toBe(2);
    expect((await sketch(text.replaceAll(";", ","), definition)).matched).toBe(0);
    await expect(sketch(text, definition)).rejects.toThrow('line 2: "1.234" may have decimals or thousands');
    expect((await sketch(text, definition, { decimal: "comma" })).matched).toBe(2);
  });

  it.each(["status", "status=>500", "status>5OO", "a=1 and b=2", "time>2 hours ago", "time>14:00", "time=01/02/2024"])(
    "refuses %s",
    (condition) => {
      expect(() => canonicalDefinition({ id: "ip", where: [condition] })).toThrow(`--where '${condition}'`);
    },
  );
});

describe("time buckets", () => {
  it("follow the zone", async () => {
    expect(await counts(CSV, { id: "ip", by: "time:day", tz: "Europe/Berlin" })).toEqual({ "2015-05-18": 3 });
    expect(await counts(CSV, { id: "ip", by: "time:hour", tz: "+05:30" })).toEqual({
      "2015-05-18T05": 2,
      "2015-05-18T19": 2,
    });
    expect(Object.keys(await counts(CSV, { id: "ip", by: "time:minute" }))).toContain("2015-05-18T14:05");
  });

  it("are right where clocks change by half an hour", async () => {
    const text = "id,time\na,2024-10-06 01:59\nb,2024-10-06 02:45\nc,2024-10-05T15:31:00Z\n";
    expect(Object.keys(await counts(text, { id: "id", by: "time:minute", tz: "Australia/Lord_Howe" }))).toEqual([
      "2024-10-06T01:59",
      "2024-10-06T02:45",
      "2024-10-06T02:31",
    ]);
  });

  it("take a clock time's date from its row, and never from today", async () => {
    expect(await counts("id,date,time\na,18.05.2015,2:05 PM\n", { id: "id", by: "time:hour" })).toEqual({
      "2015-05-18T14": 1,
    });
    await expect(sketch("id,time\na,14:05\n", { id: "id", by: "time:day" })).rejects.toThrow('"time" is not a time');
  });

  it("stop at a date with two readings, unless told the order or shown it by another date", async () => {
    const text = `id,seen\n${"a,01/02/2024 10:30\n".repeat(5000)}`;
    const definition = { id: "id", by: "time:month", time: "seen" };
    await expect(sketch(text, definition)).rejects.toThrow('line 2: "01/02/2024 10:30" may have the day or the month');
    expect(await counts(text, definition, { dateOrder: "day-first" })).toEqual({ "2024-02": 1 });
    const file = join(tempFolder({ "a.csv": `${text}b,03/13/2024 10:00\n` }), "a.csv");
    const { groups, lines } = await sketchInputs([file], definition);
    expect([lines, ...groups.keys()]).toEqual([5001, "2024-01", "2024-03"]);
  });
});

describe("identities", () => {
  it("are trimmed and composed, and folded only when asked", () => {
    expect(canonicalIdentity(" Zoe\u0308\u00a0")).toBe("Zoë");
    expect(canonicalIdentity("STRASSE", true)).toBe(canonicalIdentity("Straße", true));
  });

  it("keep all the digits of a JSON number, at any depth", async () => {
    const text = ["1234567890123456788", "1234567890123456789", '"1234567890123456789"'].map(
      (id) => `{"User":{"id":${id}}}\n`,
    );
    expect(await counts(`{"other":1}\n${text.join("")}`, { id: "user.id" })).toEqual({ "": 2 });
    expect(await sketch(text.join(""), { id: "user.id", where: ["user.id=1234567890123456789"] })).toMatchObject({
      matched: 2,
    });
  });
});

describe("definitions", () => {
  it("are equal when they mean the same", () => {
    const canonical = canonicalDefinition({
      id: "User ID",
      by: "Time:Day",
      where: ["Status >= 500.0", "time>2015-05-17", "a==b"],
      tz: "europe/berlin",
    });
    expect(
      canonicalDefinition({
        id: "user_id",
        by: "time:day",
        where: ["a='b'", "time>=18 May 2015", "status>=500"],
        tz: "Europe/Berlin",
        registers: 2048,
      }),
    ).toEqual(canonical);
    expect(canonicalDefinition(canonical)).toEqual(canonical);
    expect(canonicalDefinition({ id: "a", tz: "Asia/Tokyo" })).toEqual(canonicalDefinition({ id: "a" }));
    expect(canonicalDefinition({ id: "a", by: "time:day" }).tz).toBe("UTC");
  });

  it.each([
    [{ tz: "Mars/Base" }, "not a time zone"],
    [{ by: "time:days" }, "not a time bucket"],
    [{ pattern: "(\\S+)" }, "names no field"],
    [{ pattern: "(?<a>" }, "--pattern"],
  ])("refuse %j", (part, message) => {
    expect(() => canonicalDefinition({ id: "a", ...part })).toThrow(message);
  });
});

describe("a pass", () => {
  it("reports the lines that it skipped, and keeps rows with no group", async () => {
    const result = await sketch("id,n,g\na,1,x\nb\n,1,x\nc,many,x\nd,2,\n", { id: "id", by: "g", where: ["n>0"] });
    expect(result).toMatchObject({ lines: 5, matched: 2, skipped: { count: 3 } });
    expect(result.skipped.examples.map(({ line }) => line)).toEqual([3, 4, 5]);
    expect([...result.groups.keys()]).toEqual(["x", "(empty)"]);
  });

  it("fails if it counts nothing because most lines cannot be read", async () => {
    const pass = sketch("id,n,time\na,0,45430\nb,1,45430\nc,1,45431\n", { id: "id", by: "time:day", where: ["n>0"] });
    await expect(pass).rejects.toThrow('line 3: "time" is not a time: "45430". No line could be counted.');
  });

  it("does not pass over a quote that swallows the rest of the file", async () => {
    await expect(sketch('a,b\n1,2\n3,"4\n5,6\n', { id: "a" })).rejects.toThrow("line 3: a quote opens here");
  });

  it("refuses too many groups, a cut gzip file and a missing file", async () => {
    const text = `id\n${Array.from({ length: 700 }, (_, i) => `${i}\n`).join("")}`;
    await expect(sketch(text, { id: "id", by: "id", registers: 65_536 })).rejects.toMatchObject({
      code: "LIMIT_EXCEEDED",
    });
    await expect(sketch(gzipSync(text).subarray(0, 500), { id: "id" })).rejects.toThrow(
      "gzip file is damaged or cut short",
    );
    await expect(sketchInputs([join(tempFolder({}), "none.csv")], { id: "id" })).rejects.toThrow("no such file");
  });

  it("reports progress, and stops while its input is silent", async () => {
    const controller = new AbortController();
    const input = new PassThrough();
    input.write("id\na\n");
    const onProgress = ({ done }: { done: number }) => void setImmediate(() => done === 5 && controller.abort());
    await expect(sketchInputs([input], { id: "id" }, { signal: controller.signal, onProgress })).rejects.toMatchObject({
      code: "ABORTED",
    });
  });
});
