import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Reading, type ReadOptions, readSeries } from "../../../writers/series/index.ts";
import { parseTime } from "../../../writers/time.ts";
import { tempFolder } from "../../fixtures.ts";
import { MINUTE, pointsOf, rowsOf, START } from "./synthetic.ts";

const read = (text: string | Buffer, options: ReadOptions = {}, name = "pump.csv") =>
  readSeries(join(tempFolder({ [name]: text }), name), options);
const pipe = (text: string, options: ReadOptions = {}) =>
  readSeries({ stream: Readable.from(text.split(/(?<=\n)/)), name: "stdin" }, options);
const names = async (text: string, options?: ReadOptions) => (await read(text, options)).map(({ name }) => name);

async function timesOf(cells: string[], options?: ReadOptions) {
  const [series] = await read(`when;value\n${cells.map((cell, i) => `${cell};${i}\n`).join("")}`, options);
  return series?.points.map(({ time }) => new Date(time).toISOString());
}

async function valuesOf(cells: string[], options?: ReadOptions) {
  const [series] = await read(`time;value\n${cells.map((cell, i) => `${START + i};${cell}\n`).join("")}`, options);
  return series?.points.map(({ value }) => value);
}

describe("times", () => {
  it.each([
    "2024-05-18 14:05:09",
    "2024-05-18T16:05:09.000+02:00",
    "18.05.2024 14:05:09",
    "5/18/2024 2:05:09 PM",
    "14:05:09 18/05/2024",
    "18/May/2024:14:05:09 +0000",
    "Sat, 18 May 2024 14:05:09 GMT",
    "20240518T140509Z",
    "1716041109",
    "1716041109000000000",
  ])("reads %s", async (text) => {
    expect(await timesOf([text])).toEqual(["2024-05-18T14:05:09.000Z"]);
  });

  it("reads a column as the time parser reads each cell, also when clocks change", async () => {
    const offsets = fc.uniqueArray(fc.integer({ min: 0, max: 4 * 3_600_000 }), { minLength: 1, maxLength: 30 });
    const property = fc.asyncProperty(offsets, async (milliseconds) => {
      const cells = milliseconds
        .toSorted((a, b) => a - b)
        .map((ms) => new Date(Date.UTC(2024, 2, 31) + ms).toISOString().slice(0, -1));
      const expected = cells.map((cell) => new Date(parseTime(cell, { zone: "Europe/Berlin" })).toISOString());
      expect(await timesOf(cells, { tz: "Europe/Berlin" })).toEqual(expected.sort());
    });
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });

  it.each([
    ["Europe/Berlin", "2024-10-27T01:00Z"],
    ["America/New_York", "2024-11-03T06:00Z"],
    ["Australia/Lord_Howe", "2024-04-06T15:00Z"],
  ])(
    "keeps the hour that comes twice in %s in its order, for each source, oldest or newest first",
    async (tz, change) => {
      for (const minutes of [1, 15, 45, 60]) {
        const times = Array.from(
          { length: 360 / minutes },
          (_, i) => Date.parse(change) + (i * minutes - 180) * MINUTE,
        );
        const rows = times.flatMap((time) =>
          ["a", "b"].map((host) => `${new Date(time).toLocaleString("sv", { timeZone: tz })},${host},5\n`),
        );
        for (const ordered of [rows, rows.toReversed()]) {
          const series = await read(`time,host,value\n${ordered.join("")}`, { tz });
          expect(series.map(({ points }) => points.map(({ time }) => time))).toEqual([times, times]);
        }
      }
    },
  );

  it("takes no late row, gap or time with an offset for the hour's second coming", async () => {
    const clocks = async (...cells: string[]) =>
      (
        await timesOf(
          cells.map((cell) => `2024-10-27 ${cell}`),
          { tz: "Europe/Berlin" },
        )
      )?.map((time) => time.slice(11, 16));
    expect(await clocks("02:10", "02:12", "02:11")).toEqual(["00:10", "00:11", "00:12"]);
    expect(await clocks("00:00", "00:05", "02:10", "02:15")).toEqual(["22:00", "22:05", "00:10", "00:15"]);
    expect(await clocks("02:40+02:00", "02:50+02:00", "02:00+02:00")).toEqual(["00:00", "00:40", "00:50"]);
  });

  it.each([
    ["45430", `"when" has "45430". A spreadsheet's day numbers`],
    ["May 18 14:05:09", '"when" has "May 18 14:05:09". Write the year'],
  ])("says why %s is no time", async (cell, message) => {
    await expect(timesOf([cell])).rejects.toThrow(message);
  });

  it.each([
    ["01/02/2024 00:00", "13/02/2024 00:00", "2024-02-01"],
    ["01/02/2024 00:00", "01/13/2024 00:00", "2024-01-02"],
  ])("reads %s by %s, however far down the file that is", async (first, last, day) => {
    const times = await timesOf([...Array<string>(6000).fill(first), last]);
    expect(times).toHaveLength(6001);
    expect(times?.[0]).toContain(day);
  });

  it("asks for the order of day and month when no date shows it, and takes it as an option", async () => {
    const cells = ["01/02/2024", "01/03/2024"];
    await expect(timesOf(cells)).rejects.toThrow(/line 2: "01\/02\/2024" may have the day or the month first/);
    expect((await timesOf(cells, { dateOrder: "month-first" }))?.[1]).toContain("2024-01-03");
  });

  it("refuses dates in both orders, an unknown zone, and times of day with no date", async () => {
    await expect(timesOf(["13/02/2024", "02/14/2024"])).rejects.toThrow(/line 3: .* is not day-first/);
    await expect(timesOf(["01.02.2024", "01.13.2024"])).rejects.toThrow(/line 3: .* is not day-first/);
    await expect(timesOf(["2024-05-18"], { tz: "Mars/Olympus" })).rejects.toThrow(/not a time zone/);
    await expect(timesOf(["14:05", "14:06"])).rejects.toThrow(/no field holds dates/);
  });

  it.each([
    "Date,Time,kW\n2024-05-18,14:05,3\n",
    ",kW\n2024-05-18 14:05,3\n",
    ",time,kW\n0,2024-05-18 14:05,3\n",
    "Device,Logger 3\nSerial,1234\ntime,kW\n2024-05-18 14:05,3\n",
    "Details,Values\ndate,kW\n2024-05-18 14:05,3\n",
    "year,month,day,hour,minute,kW\n2024,5,18,14,5,3\n",
    "day,timestamp,kW\n2024-05-18,2024-05-18 14:05,3\n",
  ])("finds the whole time in %j", async (text) => {
    expect(await read(text)).toMatchObject([
      { name: "kW", points: [{ time: Date.UTC(2024, 4, 18, 14, 5), value: 3 }] },
    ]);
  });
});

describe("numbers", () => {
  it.each<[string[], number[]]>([
    [
      ["1,5", "1.234", "1.234,5", "1 234,5"],
      [1.5, 1234, 1234.5, 1234.5],
    ],
    [
      ["1,234", "1,234.5", "1'234.5", "1,23,456"],
      [1234, 1234.5, 1234.5, 123456],
    ],
    [
      ["$3.50", "($2.00)", "−1", "+4", "1e3", ".5"],
      [3.5, -2, -1, 4, 1000, 0.5],
    ],
    [
      ["12 ms", "14.5ms"],
      [12, 14.5],
    ],
  ])("reads %j", async (cells, values) => {
    expect(await valuesOf(cells)).toEqual(values);
  });

  it("reads 1.234 by a decimal comma far down the file", async () => {
    expect((await valuesOf([...Array<string>(6000).fill("1.234"), "7,5"]))?.[0]).toBe(1234);
  });

  it("takes three decimals in every row for decimals, unless the file may come from where points mark thousands", async () => {
    const rows = "time,value\n2024-05-18,12.345\n2024-05-19,9.876\n";
    for (const text of [rows, rows.replaceAll(",", "\t")]) expect((await read(text))[0]?.points[0]?.value).toBe(12.345);
    for (const text of [rows.replaceAll(",", ";"), "time\tvalue\n18.05.2024\t12.345\n"]) {
      await expect(read(text)).rejects.toThrow(/line 2: "12.345" may have decimals or thousands/);
      expect((await read(text, { decimal: "comma" }))[0]?.points[0]?.value).toBe(12345);
    }
    await expect(read(`${rows}2024-05-20,987\n`)).rejects.toThrow(/may have decimals or thousands/);
  });

  it("stops a stream at a number that refutes how earlier ones were read", async () => {
    const text = `time\tvalue\n${rowsOf(pointsOf(80, () => 1.234))
      .join("")
      .replaceAll(",", "\t")}2025-01-01\t7,5\n`;
    await expect(pipe(text)).rejects.toThrow(/line 82: "1.234" further up may have decimals or thousands/);
  });

  it.each([[["987", "1,234"]], [["987", "1.234"]]])("asks which mark is decimal in %j", async (cells) => {
    await expect(valuesOf(cells)).rejects.toThrow(/line 3: .* may have decimals or thousands/);
    expect(await valuesOf(cells, { decimal: cells[1] === "1,234" ? "point" : "comma" })).toEqual([987, 1234]);
  });

  it.each([[["900 ms", "1.2 s"]], [["900", "1.2K"]]])("refuses the mixed units of %j", async (cells) => {
    await expect(valuesOf(cells)).rejects.toThrow(/line 3: .* another unit/);
  });
});

describe("columns", () => {
  const hosts = "time,host,id,status,cpu,disk\n2024-05-18,web-1,1,ok,3,\n2024-05-18,db,2,ok,4,7\n";

  it("names a series by its source and its field, and else by the file", async () => {
    expect(await names(hosts)).toEqual(["db cpu", "db disk", "web-1 cpu"]);
    expect(await names(hosts, { by: [], value: ["CPU"], series: "eu" })).toEqual(["eu cpu"]);
    expect(await names("time,value\n2024-05-18,3\n")).toEqual(["pump"]);
    expect(await names("time,sensor_id,value\n2024-05-18,7,3\n")).toEqual(["sensor 7"]);
  });

  it("tells rows of the same time apart by the label that does so", async () => {
    const text = "time,room,value\n2024-05-18,hall,1\n2024-05-18,lab,2\n2024-05-19,hall,3\n2024-05-19,lab,4\n";
    expect(await names(text)).toEqual(["hall", "lab"]);
  });

  it("does not take a counter of bytes for the time", async () => {
    expect(await names("bytes,time\n1716041109,2024-05-18\n1716049999,2024-05-19\n")).toEqual(["bytes"]);
  });

  it.each([{ time: "tmie" }, { value: ["cpuu"] }, { by: ["hots"] }])(
    "lists the real fields for %j",
    async (options) => {
      await expect(read(hosts, options)).rejects.toThrow(/no field is named ".*". Its fields are "time", "host", "id"/);
    },
  );

  it("refuses a table with no header, and a field with no numbers", async () => {
    await expect(read("2024-05-18T14:05:00Z,3\n2024-05-18T14:06:00Z,4\n")).rejects.toThrow(/no header/);
    await expect(read(hosts, { value: ["status"] })).rejects.toThrow(/not a number in "status"/);
  });

  it("refuses more series than the limit", async () => {
    const text = `time,host,value\n${Array.from({ length: 5001 }, (_, i) => `${START},h${i},1\n`).join("")}`;
    await expect(read(text)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });
});

describe("rows", () => {
  it("counts what it skips, by reason", async () => {
    const readings: Reading[] = [];
    const cells = ["01,1", "02,", "03,NaN", "04,oops", "05,5", "05,5", "05,6"].map((row) => `2024-05-${row}\n`);
    await read(`time,value\n${cells.join("")}Total,17\n`, { onRead: (reading) => readings.push(reading) });
    expect(readings).toMatchObject([
      {
        rows: 8,
        series: [{ name: "pump", points: 3 }],
        skipped: [
          { reason: 'no value in "value"', count: 2, line: 3 },
          { reason: 'not a number in "value", such as "oops"', count: 1, line: 5 },
          { reason: "the same time and value again", count: 1, line: 7 },
          { reason: 'not a time, such as "Total"', count: 1, line: 9 },
        ],
      },
    ]);
  });

  it("skips a last line that is still being written, but refuses a file of many broken lines", async () => {
    const rows = rowsOf(pointsOf(20, (i) => i)).join("");
    expect((await read(`time,value\n${rows}2024-05-0`))[0]?.points).toHaveLength(20);
    await expect(read(`time,value\n${rows}${"2024-06-01,1,5\n".repeat(3)}`)).rejects.toThrow(/line 22: .* 3 cells/);
  });

  it("tells JSON Lines and JSON from CSV in a pipe", async () => {
    const record = JSON.stringify({ ts: START / 1000, value: 1.234 });
    for (const text of [`${record}\n`, `[${record}]`, `ts\tvalue\n${START}\t1.234\n`]) {
      expect(await pipe(text)).toMatchObject([{ name: "stdin", points: [{ time: START, value: 1.234 }] }]);
    }
  });

  it("reads a gzipped file as the plain one, under the same name", async () => {
    const text = `time,value\n${rowsOf(pointsOf(200, (i) => i))
      .toReversed()
      .join("")}`;
    const { name, points } = (await read(text))[0]!;
    expect(await read(gzipSync(text), {}, "pump.csv.gz")).toMatchObject([{ name, points }]);
  });

  it("finds a value by its path in JSON", async () => {
    await expect(read('{"ts":"2024-05-18","cpu":{"user":3}}\n', {}, "a.jsonl")).rejects.toThrow('"cpu.user". Name one');
    expect(await read('{"ts":"2024-05-18","cpu":{"user":3}}\n', { value: ["cpu.user"] }, "a.jsonl")).toMatchObject([
      { name: "cpu.user", points: [{ value: 3 }] },
    ]);
  });

  it("sorts a pipe that is newest first, skips a late row of a live one, and refuses one that starts again", async () => {
    const points = pointsOf(200, (i) => i, 60 * MINUTE);
    const rows = rowsOf(points);
    expect((await pipe(`time,value\n${rows.toReversed().join("")}`))[0]?.points).toEqual(points);
    expect((await pipe(`time,value\n${rows.join("")}${rows[5]}`))[0]?.points).toEqual(points);
    await expect(pipe(`time,value\n${rows.join("").repeat(2)}`)).rejects.toThrow(/not in time order/);
  });

  it("finds no series in an empty file, and names a missing one", async () => {
    expect(await read("")).toEqual([]);
    await expect(readSeries(join(tempFolder({}), "gone.csv"))).rejects.toThrow(/gone.csv: no such file/);
  });
});
