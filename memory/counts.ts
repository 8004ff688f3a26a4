import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { overlap as overlapOf, Sketch } from "../sketch/index.ts";
import type { Readout } from "../sketch/index.ts";
import { canonicalStreamName, soleDefinition } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { checked } from "./options.ts";

/** How many real names a message about a wrong one lists. */
const NAMES_SHOWN = 12;

export interface GroupOptions {
  /** Also give the figures of each group. */
  groups?: boolean;
}

/** Unless `exact`, `low` and `high` are the 95% interval. */
export interface CountResult extends Readout {
  groups: Record<string, Readout>;
}

type Figure = "union" | "intersection" | "jaccard" | "containment";

/** `containment` is the share of the first that is in the second. */
export type OverlapFigures = Record<Figure, number> & {
  exact: boolean;
  intervals: Record<Figure, { low: number; high: number }>;
};

export interface OverlapResult extends OverlapFigures {
  groups: Record<string, OverlapFigures>;
}

function some(names: string[]): string {
  return names.slice(0, NAMES_SHOWN).join(", ") + (names.length > NAMES_SHOWN ? ", ..." : "");
}

/** The groups that `STREAM` or `STREAM:GROUP` names. A month, day or hour names all finer time buckets in it. */
export function groupsOf(store: Store, spec: string): Map<string, Sketch> {
  const [, stream, group] = /^([^:]*)(?::(.*))?$/s.exec(checked(z.string(), spec, "stream"))!;
  const head = store.streams.head(canonicalStreamName(stream!));
  if (!head) {
    const names = store.streams.heads().map(({ name }) => name);
    throw new MasreadError(
      "NOT_FOUND",
      `There is no stream "${stream}". ${names.length > 0 ? `There are: ${some(names)}.` : "There are none yet."}`,
    );
  }
  const timed = /:(day|hour|minute)$/.test(soleDefinition(head)?.by ?? "");
  const { groups } = store.streams.merged(head);
  if (group === undefined) return groups;
  const wanted = group.normalize().trim();
  const within = (name: string): boolean =>
    timed && name.startsWith(wanted) && /^[-T:]/.test(name.slice(wanted.length));
  const found = [...groups].filter(([name]) => name === wanted || within(name));
  if (found.length > 0) return new Map(found);
  throw new MasreadError(
    "NOT_FOUND",
    `The stream "${head.name}" has no group "${wanted}". It has: ${some([...groups.keys()].filter(Boolean)) || "none"}.`,
  );
}

function byGroup<Figures>(
  sides: Map<string, Sketch>[],
  wanted: boolean | undefined,
  work: (sketches: Sketch[]) => Figures,
): Record<string, Figures> {
  const names = wanted ? [...new Set(sides.flatMap((side) => [...side.keys()]))].filter(Boolean).sort() : [];
  const empty = (): Sketch => new Sketch(Math.max(...sides.map((side) => side.values().next().value?.registers ?? 16)));
  return Object.fromEntries(names.map((name) => [name, work(sides.map((side) => side.get(name) ?? empty()))]));
}

export function count(store: Store, streams: string | string[], { groups }: GroupOptions): CountResult {
  const sides = checked(z.array(z.string()).min(1), [streams].flat(), "streams").map((spec) => groupsOf(store, spec));
  const union = (sketches: Sketch[]): Readout => Sketch.union(sketches).count();
  return { ...union(sides.flatMap((side) => [...side.values()])), groups: byGroup(sides, groups, union) };
}

export function figuresOf([first, second]: Sketch[]): OverlapFigures {
  const { exact, union, intersection, jaccard, firstInSecond: containment } = overlapOf(first!, second!);
  const all = Object.entries({ union, intersection, jaccard, containment });
  return {
    ...(Object.fromEntries(all.map(([name, { value }]) => [name, value])) as Record<Figure, number>),
    exact,
    intervals: Object.fromEntries(
      all.map(([name, { low, high }]) => [name, { low, high }]),
    ) as OverlapFigures["intervals"],
  };
}

export function overlap(store: Store, first: string, second: string, { groups }: GroupOptions): OverlapResult {
  const sides = [first, second].map((spec) => groupsOf(store, spec));
  return { ...figuresOf(sides.map((side) => Sketch.union(side.values()))), groups: byGroup(sides, groups, figuresOf) };
}
