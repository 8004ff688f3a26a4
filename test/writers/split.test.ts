import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { PASSAGE_BYTES, splitNote, splitPlainText } from "../../writers/split.ts";

const texts = (text: string) => [...splitPlainText(text)].map((passage) => passage.text);

describe("one note", () => {
  it("stays whole up to 3,600 bytes, paragraphs and all", () => {
    const text = `${"é".repeat(899)}\n\n${"é".repeat(900)}`;
    expect(splitNote(text)).toEqual([{ text, line: 1 }]);
    expect(splitNote(`${text}x`).map(({ line }) => line)).toEqual([1, 1, 3, 3, 3]);
  });

  it("is nothing when blank, and starts at its first word", () => {
    expect(splitNote(" \n\t")).toEqual([]);
    expect(splitNote("\r\n\r\n a\r\nb\n")).toEqual([{ text: "a\nb", line: 3 }]);
  });

  it("has a lone surrogate replaced", () => {
    expect(splitNote("limit is 61\ud83d")[0]?.text).toBe("limit is 61\ufffd");
  });
});

describe("plain text", () => {
  it("gives each paragraph its passage and line, whatever the line endings", () => {
    expect([...splitPlainText("a  \r\nb\r\n \r\n\u001b[32mc\u001b[0m\r\rd")]).toEqual([
      { text: "a\nb", line: 1 },
      { text: "c", line: 4 },
      { text: "d", line: 6 },
    ]);
  });

  it.each([
    ["English", "Dr. Ada Byrne saw that pump 7\nruns at 3.5 bar. ", /^Dr\..*bar\.$/s],
    ["Chinese", "三号冷却泵温度异常。", /^三.*。$/],
    ["Hindi", "पंप सात बंद है। ", /^पंप.*।$/],
    ["a log", "12:00 pump seven stopped with code 4\n", /^12:00.*code 4$/s],
  ])("cuts %s between sentences or lines", (_, sentence, whole) => {
    const pieces = texts(sentence.repeat(100));
    expect(pieces.length).toBeGreaterThan(2);
    for (const piece of pieces) expect(piece).toMatch(whole);
  });

  it.each(["👩‍👩‍👧‍👦", "🇩🇪", "e\u0301\u0323", "👍🏽"])("never cuts inside %s", (grapheme) => {
    for (const piece of texts(`x${grapheme.repeat(500)}`)) expect(piece.replaceAll(grapheme, "")).toMatch(/^x?$/);
  });

  it("cuts a grapheme that no passage could hold", () => {
    const text = `a${"\u0301".repeat(2000)}`;
    expect(texts(text).join("")).toBe(text);
  });

  it("loses nothing, keeps to the size, and gives true lines", () => {
    const unit = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom(". ", "\n", "。", "word ".repeat(40)));
    fc.assert(
      fc.property(fc.array(unit, { maxLength: 150, size: "max" }), (units) => {
        const text = units.join("");
        const passages = [...splitPlainText(text)];
        const visible = (from: string) => from.replace(/\s/g, "");
        expect(visible(passages.map((passage) => passage.text).join(""))).toBe(visible(text));
        for (const passage of passages) {
          expect(Buffer.byteLength(passage.text)).toBeLessThanOrEqual(PASSAGE_BYTES);
          expect(passage.text.isWellFormed()).toBe(true);
          expect(text.split("\n")[passage.line - 1]).toContain(passage.text.split("\n")[0]);
        }
      }),
      { seed: 1 },
    );
  });

  it("changes only the passages of an edited paragraph", () => {
    const long = "The pump runs. ".repeat(150);
    expect(texts(`a\n\nNew words. ${long}\n\nb\n\n${long}`)).toEqual([
      "a",
      ...texts(`New words. ${long}`),
      "b",
      ...texts(long),
    ]);
  });
});
