/** Finds the streams, groups and periods that a question names. */
import { Sketch } from "../../sketch/index.ts";
import { soleDefinition } from "../../store/index.ts";
import type { Store, Stream, StreamHead } from "../../store/index.ts";
import { covers, labelOf, periodsIn, UNITS } from "./periods.ts";
import type { Unit } from "./periods.ts";
import { takeThreshold } from "./threshold.ts";
import type { Threshold } from "./threshold.ts";
import { keysOf } from "../wording.ts";
import type { Wording } from "../wording.ts";

/** A stream, or a part of one. */
export interface Selection {
  /** `field` holds its identities. */
  stream: Stream & { noun: string; field: string };
  /** Where the question names it. */
  at: number;
  /** "18 May 2015" */
  label: string;
  /** "on 18 May 2015", or "" for the whole stream. */
  place: string;
  sketch: Sketch;
}

export interface Selections {
  /** What the question names, in its order. */
  named: Selection[];
  /** The groups that it asks to choose among or to list ("which day"), if it does. */
  groups: Selection[];
  /** What such a group is called. */
  kind: string;
  threshold?: Threshold;
}

/** These narrow a count in ways that no readout follows: by a comparison, or to those who came on every day. */
const BEYOND = /[<>=]|\b(?:on|in) all (?!\W*$)/i;

/** The word that says what is counted: "clients", but also "visits" in "How many visits did clients make?". */
const COUNTED =
  /\b(?:how many|number of)(?: (?:different|distinct|unique|more|fewer|shared|common|of|the|our))* (\p{L}+)/iu;

const unitOf = (by = ""): Unit | undefined => (Object.keys(UNITS) as Unit[]).find((unit) => by.endsWith(`:${unit}`));
const longestFirst = (a: string, b: string): number => keysOf(b).length - keysOf(a).length;

/** "daily-unique-users" is asked about as "users". */
const nounOf = (name: string): string =>
  name.replace(/[-_]+/g, " ").replace(/\b(unique|distinct|daily|hourly|monthly) /g, "");

/**
 * By name; else the only stream that counts the field named, or that is grouped by what is asked ("which day"). A stream
 * with conditions counts only a part, so it is a guess only where there is no other.
 */
function streamsIn(heads: StreamHead[], wording: Wording): { head: StreamHead; at: number }[] {
  const byName = heads
    .toSorted((a, b) => longestFirst(a.name, b.name))
    .flatMap((head) => {
      const at = wording.take(head.name) ?? wording.take(nounOf(head.name), "any order");
      return at === undefined ? [] : [{ head, at }];
    });
  if (byName.length > 0) return byName.sort((a, b) => a.at - b.at);
  const asked = new Set(keysOf(wording.text));
  const mentions = (field = ""): boolean => field !== "" && keysOf(field).every((key) => asked.has(key));
  const isWhole = ({ definitions }: StreamHead): boolean => definitions[0]?.where.length === 0;
  const byField = heads.filter((head) => isWhole(head) && mentions(head.definitions[0]!.id));
  const ranks = wording.cues("most", "fewest");
  const byGroup = heads.filter(
    ({ definitions: [{ by } = {}] }) => ranks && (unitOf(by) ? Object.keys(UNITS).some(mentions) : mentions(by)),
  );
  return (
    [byField, byGroup.filter(isWhole), byGroup].find((found) => found.length === 1)?.map((head) => ({ head, at: 0 })) ??
    []
  );
}

function unionOf({ groups }: Stream, admits: (group: string) => boolean): Sketch | undefined {
  const sketches = [...groups].flatMap(([group, sketch]) => (admits(group) ? [sketch] : []));
  return sketches.length > 0 ? Sketch.union(sketches) : undefined;
}

type Parts = Omit<Selections, "threshold">;

/** A period with no bucket is not a count of 0: nothing was recorded for it. */
async function byTime(
  stream: Selection["stream"],
  unit: Unit,
  zone: string,
  wording: Wording,
): Promise<Parts | undefined> {
  const buckets = [...stream.groups.keys()].filter((group) => /^\d{4}-/.test(group));
  const periods = await periodsIn(wording, buckets, unit, zone);
  if (!periods) return undefined;
  const placeOf = (bucket: string): string => `${bucket.length === UNITS.month ? "in" : "on"} ${labelOf(bucket)}`;
  const named = periods.flatMap((period) => {
    const place =
      period.from === period.to ? placeOf(period.from) : `from ${labelOf(period.from)} to ${labelOf(period.to)}`;
    const sketch = unionOf(stream, (group) => covers(period, group));
    return sketch ? [{ stream, at: period.at, label: labelOf(period.from), place, sketch }] : [];
  });
  if (named.length < periods.length) return undefined;

  const adverbs = { month: /\bmonthly\b/i, day: /\bdaily\b/i, hour: /\bhourly\b/i, minute: /\bminutely\b/i };
  const asked = (Object.keys(UNITS) as Unit[])
    .filter((name) => wording.take(name) !== undefined || (wording.cues("each") && adverbs[name].test(wording.text)))
    .at(-1);
  const kind = asked ?? (wording.take("date") === undefined && !/\bwhen\b/i.test(wording.text) ? undefined : unit);
  if (kind && UNITS[kind] > UNITS[unit]) return undefined;
  const divides = kind && periods.every(({ from, to }) => from.length < UNITS[kind] || from !== to);
  if (!divides) return { named, groups: [], kind: kind ?? "one" };
  const within = buckets.filter((bucket) => periods.length === 0 || periods.some((period) => covers(period, bucket)));
  const rolledUp = new Map<string, Sketch[]>();
  for (const bucket of within) {
    const name = bucket.slice(0, UNITS[kind]);
    if (!rolledUp.has(name)) rolledUp.set(name, []);
    rolledUp.get(name)!.push(stream.groups.get(bucket)!);
  }
  const groups = [...rolledUp].map(([name, all]) => ({
    stream,
    at: 0,
    label: labelOf(name),
    place: placeOf(name),
    sketch: Sketch.union(all),
  }));
  // "Over all days" names the unit without asking for one.
  return {
    named,
    groups: wording.cues("either") && !wording.cues("most", "fewest") ? [] : groups,
    kind,
  };
}

function byField(stream: Selection["stream"], field: string, wording: Wording): Parts {
  const all = [...stream.groups]
    .filter(([label]) => label !== "")
    .map(([label, sketch]) => ({ stream, at: 0, label, place: `with ${field} ${label}`, sketch }));
  const mentionsField = wording.take(field) !== undefined;
  const asked = new Set(keysOf(wording.text));
  const candidates = all
    .filter(({ label }) => keysOf(label).every((key) => asked.has(key)))
    .sort((a, b) => b.label.length - a.label.length);
  // A group such as IT or C++ must be spelt as it is, or it would be found in ordinary words or in another group.
  const isPlain = ({ label }: Selection): boolean => /^[\p{L}\p{N} _-]{4,}$/u.test(label);
  const named = [
    ...candidates.map((group) => ({ ...group, at: wording.takeExact(group.label) ?? -1 })),
    ...candidates.filter(isPlain).map((group) => ({ ...group, at: wording.take(group.label, "adjoining") ?? -1 })),
  ]
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  return { named, groups: named.length === 0 && mentionsField ? all : [], kind: field };
}

async function partsOf(store: Store, head: StreamHead, at: number, wording: Wording): Promise<Parts | undefined> {
  const { id = "", by, tz = "UTC" } = soleDefinition(head) ?? {};
  const stream = { ...store.streams.merged(head), noun: nounOf(head.name), field: id };
  wording.take(id);
  const unit = unitOf(by);
  const parts = unit
    ? await byTime(stream, unit, tz, wording)
    : by
      ? byField(stream, by, wording)
      : { named: [], groups: [], kind: "one" };
  if (!parts || (!unit && (await periodsIn(wording, [], "month", tz))?.length !== 0)) return undefined;
  const whole = { stream, at, label: stream.noun, place: "", sketch: Sketch.union(stream.groups.values()) };
  return parts.named.length > 0 ? parts : { ...parts, named: [whole] };
}

/** The streams that a counting question names, and what it selects of them if they can give that. */
export async function selectionsIn(
  store: Store,
  wording: Wording,
): Promise<{ streams: string[]; selections?: Selections }> {
  const threshold = takeThreshold(wording);
  const counts =
    threshold ||
    wording.cues(
      "count",
      "most",
      "fewest",
      "more",
      "fewer",
      "share",
      "jaccard",
      "both",
      "each",
      "either",
      "difference",
    );
  const found = counts ? streamsIn(store.streams.heads(), wording) : [];
  const streams = found.map(({ head }) => head.name);
  if (found.length === 0 || BEYOND.test(wording.text)) return { streams };
  const parts: Parts[] = [];
  for (const { head, at } of found) {
    const part = await partsOf(store, head, at, wording);
    if (!part) return { streams };
    parts.push(part);
  }
  const counted = COUNTED.exec(wording.text)?.[1];
  const countsOther = counted?.endsWith("s") && !wording.names(counted);
  const named = parts.flatMap((part) => part.named);
  // Of two streams, each at two times, no one figure is meant.
  if (countsOther || (parts.length > 1 && named.length > parts.length)) return { streams };
  const placed = parts.length > 1 ? named.map((selection, i) => ({ ...selection, at: found[i]!.at })) : named;
  return { streams, selections: { named: placed, groups: parts[0]!.groups, kind: parts[0]!.kind, threshold } };
}
