import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { formatAssignment } from "../../state/index.ts";
import { parseAmount, parseValue, readAssignments } from "../../writers/assignments/index.ts";

const read = (text: string) => readAssignments(Readable.from([text]));
const meaning = async (text: string) => (await read(text)).assignments.map(formatAssignment).join("; ");

describe("lines", () => {
  it.each([
    [
      "x = 4",
      [
        "x=4",
        "let x = 4;",
        "x := 4",
        "x <- 4",
        "set x 4",
        "SET x to 4",
        "VAR x = 4",
        "1. x = +4 # four",
        "\ufeff\tx\u00a0= 4\r\n// end",
      ],
    ],
    ["x = x + 5", ["x=x+5", "x += 5", "x = 5 + x", "add x 5", "add 5 to x", "x -= -5", "increase x by 5"]],
    ["x = x - 1", ["x=x-1", "x--", "x = x + -1", "x = x − 1", "x = x + (-1)", "subtract 1 from x"]],
    ["x = y", ["x = y", "VAR x = VAR y", "copy y to x"]],
    ["x = y + 0.5", ["x = y + .5"]],
    ["swap x y", ["swap x y", "Swap x, y", "swap(x, y)", "swap x and y", "x, y = y, x", "x <-> y"]],
    ['x = "a; # b"', ['x = "a; # b" # c', "x = 'a; # b'", "x = “a; # b”"]],
    ['x = "007"; v = 1.10; w = "1.2.3"; on = "true"', ["x = 007; v = 1.10\nw = 1.2.3\n\non = true"]],
    ["pump-7 = 1; 泵 = pump-7; y = pump - 8", ["pump-7 = 1\n泵 = pump-7\ny = pump-8"]],
  ])("read as %s", async (expected, texts) => {
    for (const text of texts) expect([text, await meaning(text)]).toEqual([text, expected]);
  });

  it.each([
    "x",
    "x =",
    "x == 4",
    "x = 4 5",
    "x = 1,234",
    "x = x * 2",
    "x *= 2",
    "x = y + z",
    "x += y",
    'x = "a',
    "swap x",
    "copy x y",
    "x, y = 1, 2",
    "x = 1e500",
    "4 = x",
  ])("refuse %s by its number", async (line) => {
    await expect(read(`a = 1\n\n${line}\nb = 2`)).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining("stdin, line 3: "),
    });
  });
});

describe("records", () => {
  it("reads JSON Lines with every digit", async () => {
    const text = `{"op":"set","name":"x","value":0.12345678901234567890}
      {"op":"ADD","var":"x","value":"5"}
      {"op":"copy","name":"y","from":"x"}
      {"op":"swap","name":"x","with":"y"}
      {"name":"t","value":"=x"}`;
    expect(await meaning(text)).toBe('x = 0.12345678901234567890; x = x + 5; y = x; swap x y; t = "=x"');
  });

  it("reads cell edits as spreadsheets save them", async () => {
    const text = "Cell;Value\r\nA1;1.234,5\r\nA1;=a1+0,5\r\nB1;=$A$1\r\nB2;=A1-2\r\nC1;007\r\nC2;open\r\nC3;\r\n";
    expect(await meaning(text)).toBe(
      'A1 = 1234.5; A1 = A1 + 0.5; B1 = A1; B2 = A1 - 2; C1 = "007"; C2 = "open"; C3 = ""',
    );
  });

  it("reads 1.234 as the other numbers show, or as it is told", async () => {
    expect(await meaning("cell;value\nA1;1.234\nA2;(1,5)\n")).toBe("A1 = 1234; A2 = -1.5");
    expect(await meaning("cell,value\nA1,987\nA2,1.234\nA3,5 kg\nA4,10.100.100.100\n")).toBe(
      'A1 = 987; A2 = 1.234; A3 = "5 kg"; A4 = "10.100.100.100"',
    );
    const { assignments } = await readAssignments(Readable.from(["cell;value\nA1;1.234\n"]), { decimal: "point" });
    expect(assignments.map(formatAssignment)).toEqual(["A1 = 1.234"]);
  });

  it.each([
    ['cell,value\nA1,"1,234"\n', 'line 2: "1,234" may have decimals or thousands'],
    ["cell;value\nA1;15\nA2;1.234\n", 'line 3: "1.234" may have decimals or thousands'],
    ["cell,value\nA1,=SUM(B1:B3)\n", "line 2: cannot read the value"],
    ["cell,worth\nA1,4\n", "line 2: one of the fields"],
    ['{"name":"x","value":1}\n{"op":"times","name":"x"}', 'line 2: "times" is not an operation'],
    ['{"name":"x","value":null}', "line 1: one of the fields"],
  ])("refuses %j", async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe("an input", () => {
  it("has a hash that follows its text, and not its line endings", async () => {
    const { hash } = await read("x += 1\ny = 2\n");
    expect((await read("\ufeffx += 1\r\ny = 2")).hash).toBe(hash);
    expect((await read("x += 1\ny = 3\n")).hash).not.toBe(hash);
  });

  it("is refused past its limit", async () => {
    await expect(read("#".repeat(2 ** 23 + 1))).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  });
});

describe("a typed value", () => {
  it.each([
    ["-7.25", "number", "-7.25"],
    ["1.10", "number", "1.10"],
    ["007", "text", "007"],
    ["+4915112345", "text", "+4915112345"],
    ['"4"', "text", "4"],
    ["1,2", "text", "1,2"],
    ["", "text", ""],
  ])("%j is %s", (typed, type, text) => {
    expect(parseValue(typed)).toEqual({ type, text });
  });

  it("can be added only if it is a number", () => {
    expect(parseAmount("+.5")).toBe("0.5");
    expect(() => parseAmount("five")).toThrow("not a number");
  });
});
