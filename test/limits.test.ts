import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as limits from "../limits.ts";

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, GB: 1e9, s: 1000, hour: 3_600_000 };

test("docs/limits.md has one row for each limit in limits.ts, with its value", () => {
  const table = readFileSync(new URL("../docs/limits.md", import.meta.url), "utf8");
  const rows = [...table.matchAll(/^\|[^|]+\| ([\d,]+) ?(\w*)[^|]*\| `(\w+\.\w+)` +\|/gm)];
  const stated = rows.map(
    ([, amount, unit, name]) => `${name} ${Number(amount!.replaceAll(",", "")) * (UNITS[unit!] ?? 1)}`,
  );
  const coded = Object.entries(limits).flatMap(([group, values]) =>
    Object.entries(values).map(([name, value]) => `${group}.${name} ${value}`),
  );
  expect(stated.sort()).toEqual(coded.sort());
});
