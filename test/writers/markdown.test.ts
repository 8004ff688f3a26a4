import { expect, it } from "vitest";
import { LIMITS } from "../../limits.ts";
import { splitMarkdown } from "../../writers/files/markdown.ts";
import { PASSAGE_BYTES } from "../../writers/split.ts";

const split = (...lines: string[]) =>
  [...splitMarkdown(lines.join("\n"))].map(({ line, subject, text }) => [line, subject, text]);

it("gives each passage the trail of headings above it", () => {
  expect(split("Intro", "# Plant", "a", "## Pump *7*", "### Limits", "b", "", "Gate", "---", "c")).toEqual([
    [1, undefined, "Intro"],
    [3, "Plant", "a"],
    [6, "Plant > Pump 7 > Limits", "b"],
    [10, "Plant > Gate", "c"],
  ]);
});

it("drops a heading's markup but not its words", () => {
  expect(split('# <a id="x"></a>[R&amp;D](x.md) `a_b` List<T> \\#1', "a")).toEqual([[2, "R&D a_b List<T> #1", "a"]]);
});

it("sees no heading in code", () => {
  const fence = "```sh\n# restart\n\npump 7\n```";
  expect(split("# Runbook", fence)).toEqual([[2, "Runbook", fence]]);
});

it.each([
  ["---", "title: Pumps", "---", "Pumps"],
  ["---", 'title: "Pumps: a guide" # draft', "---", "Pumps: a guide"],
  ["---", "title: Pumps: a guide", "---", "Pumps: a guide"],
  ["+++", 'title = "Pumps"', "+++", "Pumps"],
  ["---", "tags: [a]", "...", undefined],
])("takes the title from front matter: %s %s", (open, body, close, title) => {
  expect(split(open, body, close, "a")).toEqual([[4, title, "a"]]);
});

it("does not repeat a title that is also the first heading", () => {
  expect(split("---", "title: Plant", "---", "# Plant", "## Gate", "a")).toEqual([[6, "Plant > Gate", "a"]]);
});

it("keeps prose between two rules, and link definitions", () => {
  expect(split("---", "", "Pump 7 is off.", "", "---", "[^1]: Offline")).toEqual([
    [3, undefined, "Pump 7 is off."],
    [6, undefined, "[^1]: Offline"],
  ]);
});

it("keeps a heading that has nothing under it", () => {
  expect(split("# Log", "## Gate code is 4410", "## Road 5 is open")).toEqual([
    [2, "Log > Gate code is 4410", "Gate code is 4410"],
    [3, "Log > Road 5 is open", "Road 5 is open"],
  ]);
});

it("keeps a tight list together, and parts items that blank lines part", () => {
  expect(split("- a", "  - b", "- c", "", "- d")).toEqual([
    [1, undefined, "- a\n  - b\n- c"],
    [5, undefined, "- d"],
  ]);
});

it("repeats the header in each passage of a long table", () => {
  const head = ["| Pump | State |", "| --- | --- |"];
  const rows = Array.from({ length: 200 }, (_, i) => `| ${i} | Off. Since noon |`);
  const passages = [...splitMarkdown([...head, ...rows].join("\n"))];
  expect(passages.flatMap(({ text }) => text.split("\n").slice(2))).toEqual(rows);
  for (const { text } of passages) {
    expect(text.split("\n").slice(0, 2)).toEqual(head);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(PASSAGE_BYTES);
  }
  expect(rows[(passages[1]?.line ?? 0) - 3]).toBe(passages[1]?.text.split("\n")[2]);
});

it("keeps a subject within the limit, with its title and its nearest heading", () => {
  const headings = ["一", "二", "三", "四"].map((word, i) => `${"#".repeat(i + 1)} ${word.repeat(400)}`);
  const subject = [...splitMarkdown([...headings, "a"].join("\n"))].at(-1)?.subject ?? "";
  expect(subject).toMatch(/^一+ > 四+$/);
  expect(Buffer.byteLength(subject)).toBeLessThan(LIMITS.labelBytes);
});

it("loses nothing under very deep nesting", () => {
  const text = `${"> ".repeat(200)}deep\n\n${"- ".repeat(200)}deeper\n\nafter`;
  expect([...splitMarkdown(text)].map((passage) => passage.text).join("\n\n")).toBe(text);
});

it("refuses more lines than the limit", () => {
  expect(() => split("a\n".repeat(LIMITS.markdownLines + 1))).toThrow("more than 500,000 lines");
});
