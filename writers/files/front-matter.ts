import { parseDocument } from "yaml";

export interface FrontMatter {
  /** How many lines it takes, its fences included. */
  lineCount: number;
  title: string | undefined;
}

const NONE: FrontMatter = { lineCount: 0, title: undefined };

/** Reads YAML between `---` lines or TOML between `+++` lines. Prose between two rules is not front matter. */
export function readFrontMatter(lines: string[]): FrontMatter {
  const start = lines.findIndex(Boolean);
  const fence = lines[start];
  if (fence !== "---" && fence !== "+++") return NONE;
  const end = lines.findIndex((line, i) => i > start && (line === fence || line === "..."));
  if (end < 0) return NONE;
  const body = lines.slice(start + 1, end);
  const isKey = (line: string): boolean => /^["']?[\p{L}\p{N}_.-]{1,80}["']? *(?::(?:\s|$)|=)/u.test(line);
  if (body.some(Boolean) && !body.some(isKey)) return NONE;

  // Only the title is parsed, so a slip or a great length in the other keys costs nothing.
  const first = body.findIndex((line) => /^["']?title["']? *[:=]/i.test(line));
  if (first < 0) return { lineCount: end + 1, title: undefined };
  const next = body.findIndex((line, i) => i > first && /^\S/.test(line));
  const value = body
    .slice(first, next < 0 ? undefined : next)
    .join("\n")
    .replace(/^[^:=]*[:=]/, "")
    .slice(0, 4096);
  return { lineCount: end + 1, title: scalar(value) || undefined };
}

/** People write `title: Pumps: a guide`, which YAML refuses. It is taken as it stands. */
function scalar(source: string): string {
  const document = parseDocument(`title: ${source}`, { schema: "failsafe" });
  const value = document.get("title");
  return (document.errors.length === 0 && typeof value === "string" ? value : source).trim();
}
