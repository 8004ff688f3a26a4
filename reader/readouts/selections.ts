/** Finds the streams, groups and periods that a question names. */
import { Sketch } from "../../sketch/index.ts";
import { soleDefinition } from "../../store/index.ts";
import type { Store, Stream, StreamHead } from "../../store/index.ts";
import { covers, labelOf, periodsIn, UNITS } from "./periods.ts";
import type { Unit } from "./periods.ts";
import { keysOf } from "./wording.ts";
import type { Wording } from "./wording.ts";

/** A stream, or a part of one. */
export interface Selection {
  stream: Stream & { noun: string };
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
  /** The numbers that it compares a count with. */
  thresholds: number[];
}

const NOTHING: Selections = { named: [], groups: [], kind: "", thresholds: [] };
const THRESHOLD =
  /\b(?:than|over|under|above|below|least|most|exceeds?|exactly) (\d+(?:,\d{3})*)\b(?![-:/]|\s*(?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))/gi;

const unitOf = (by = ""): Unit | undefined => (Object.keys(UNITS) as Unit[]).find((unit) => by.endsWith(`:${unit}`));
const longestFirst = (a: string, b: string): number => keysOf(b).length - keysOf(a).length;

/** By name; else the only stream that counts the field named, or that is grouped by what is asked ("which day"). */
function streamsIn(heads: StreamHead[], wording: Wording): StreamHead[] {
  const byName = heads
    .toSorted((a, b) => longestFirst(a.name, b.name))
    .flatMap((head) => {
      const at = wording.take(head.name);
      return at === undefined ? [] : [{ head, at }];
    });
  if (byName.length > 0) return byName.sort((a, b) => a.at - b.at).map(({ head }) => head);
  const asked = new Set(keysOf(wording.text));
  const mentions = (field = ""): boolean => field !== "" && keysOf(field).every((key) => asked.has(key));
  const whole = heads.filter(({ definitions }) => definitions[0]?.where.length === 0);
  const byField = whole.filter(({ definitions }) => mentions(definitions[0]!.id));
  const ranks = wording.cues("most") || wording.cues("fewest");
  const byGroup = heads.filter(
    ({ definitions: [{ by } = {}] }) => ranks && (unitOf(by) ? Object.keys(UNITS).some(mentions) : mentions(by)),
  );
  return [byField, byGroup].find((found) => found.length === 1) ?? [];
}

function select(
  stream: Selection["stream"],
  label: string,
  place: string,
  admits: (group: string) => boolean,
): Selection[] {
  const sketches = [...stream.groups].flatMap(([group, sketch]) => (admits(group) ? [sketch] : []));
  return sketches.length === 0 && place ? [] : [{ stream, label, place, sketch: Sketch.union(sketches) }];
}

type Parts = Omit<Selections, "thresholds">;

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
    return select(stream, labelOf(period.from), place, (group) => covers(period, group));
  });
  if (named.length < periods.length) return undefined;

  const asked = (Object.keys(UNITS) as Unit[]).findLast((name) => wording.take(name) !== undefined);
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
    label: labelOf(name),
    place: placeOf(name),
    sketch: Sketch.union(all),
  }));
  // "Over all days" names the unit without asking for one.
  return {
    named,
    groups: wording.cues("either") && !wording.cues("most") && !wording.cues("fewest") ? [] : groups,
    kind,
  };
}

function byField(stream: Selection["stream"], field: string, wording: Wording): Parts {
  const all = [...stream.groups]
    .filter(([label]) => label !== "")
    .map(([label, sketch]) => ({ stream, label, place: `with ${field} ${label}`, sketch }));
  const mentionsField = wording.take(field) !== undefined;
  // A group such as IT or NO must be spelt as it is, or it would be found in ordinary words.
  const candidates = all.filter(({ label }) => label.length > 3 || wording.text.includes(label));
  const found = candidates
    .sort((a, b) => longestFirst(a.label, b.label))
    .flatMap((selection) => {
      const at = wording.take(selection.label, { adjoining: true });
      return at === undefined ? [] : [{ selection, at }];
    });
  const named = found.sort((a, b) => a.at - b.at).map(({ selection }) => selection);
  return { named, groups: named.length === 0 && mentionsField ? all : [], kind: field };
}

async function partsOf(store: Store, head: StreamHead, wording: Wording): Promise<Parts | undefined> {
  const { id = "", by, where = [], tz = "UTC" } = soleDefinition(head) ?? {};
  const stream = { ...store.streams.merged(head), noun: head.name.replace(/[-_]+/g, " ") };
  for (const described of [id, ...where]) wording.take(described);
  const unit = unitOf(by);
  const parts = unit
    ? await byTime(stream, unit, tz, wording)
    : by
      ? byField(stream, by, wording)
      : { named: [], groups: [], kind: "one" };
  if (!parts || (!unit && (await periodsIn(wording, [], "month", tz))?.length !== 0)) return undefined;
  return parts.named.length > 0 ? parts : { ...parts, named: select(stream, stream.noun, "", () => true) };
}

export async function selectionsIn(store: Store, wording: Wording): Promise<Selections> {
  const counts = (["count", "most", "fewest", "compare", "share", "both"] as const).some((cue) => wording.cues(cue));
  const heads = counts ? streamsIn(store.streams.heads(), wording) : [];
  if (heads.length === 0) return NOTHING;
  const thresholds = [...wording.text.matchAll(THRESHOLD)].map(({ 0: all, 1: number, index }) => {
    wording.takeSpan(index + all.length - number!.length, index + all.length);
    return Number(number!.replaceAll(",", ""));
  });
  const parts: Parts[] = [];
  for (const head of heads) {
    const found = await partsOf(store, head, wording);
    if (!found) return NOTHING;
    parts.push(found);
  }
  return { named: parts.flatMap(({ named }) => named), groups: parts[0]!.groups, kind: parts[0]!.kind, thresholds };
}
