import type { Keys } from "./keys.ts";

/** Which notes a read may see. Times are in milliseconds, and both ends are included. */
export interface Filter {
  scope?: string;
  writer?: string;
  since?: number;
  until?: number;
}

/** The index holds a scope or a writer as this keyed hash. */
export function labelTag(keys: Keys, label: string | undefined): number | null {
  return label === undefined ? null : keys.tag(`label ${label}`);
}

/** A condition on the table `notes`, with the values to bind. */
export function conditionOf({ scope, writer, since, until }: Filter, keys: Keys): { sql: string; values: number[] } {
  const tests = [
    ["notes.scope = ?", labelTag(keys, scope)],
    ["notes.writer = ?", labelTag(keys, writer)],
    ["notes.at >= ?", since],
    // Notes written within one millisecond keep their order by fractions of it.
    ["notes.at < ? + 1", until],
  ].filter((test): test is [string, number] => typeof test[1] === "number");
  return { sql: ["notes.live", ...tests.map(([sql]) => sql)].join(" AND "), values: tests.map(([, value]) => value) };
}
