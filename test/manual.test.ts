import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { PROJECT } from "./fixtures.ts";

const README = join(PROJECT, "README.md");
const PAGES = readdirSync(join(PROJECT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(PROJECT, "docs", name));

const tokensOf = (page: string) => new MarkdownIt({ html: true }).parse(readFileSync(page, "utf8"), {});

/** As GitHub names them. */
const anchorsOf = (page: string) =>
  tokensOf(page)
    .filter((_, i, tokens) => tokens[i - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

const linksOf = (page: string) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .map((link) => String(link).split("#"))
    .filter(([path]) => !path!.includes(":"))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));

test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = [README, join(PROJECT, "CHANGELOG.md"), ...PAGES].flatMap((page) =>
    linksOf(page)
      .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)))
      .map(({ file, anchor }) => `${relative(PROJECT, page)}: ${relative(PROJECT, file)}#${anchor ?? ""}`),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksOf(README).map(({ file }) => file);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});
