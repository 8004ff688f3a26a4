/** Works out, in code, the counts that a question needs, and words them as sentences for the model to answer from. */
import { overlap, Sketch } from "../../sketch/index.ts";
import type { Readout as Count } from "../../sketch/index.ts";
import type { Readout, Worked } from "./readout.ts";
import type { Selection, Selections } from "./selections.ts";
import { relationOf } from "./threshold.ts";
import type { Threshold } from "./threshold.ts";
import type { Wording } from "../wording.ts";

/** More groups than this are not listed one by one. */
const LISTED_GROUPS = 60;

type Interval = Pick<Count, "exact" | "low" | "high">;

function readout({ stream }: Selection, text: string, figure: number, { exact, low, high }: Interval): Readout {
  const interval = !exact && { low: Math.max(0, Math.floor(low)), high: Math.ceil(high) };
  return { id: stream.id, ref: `stream:${stream.name}`, text, figure: String(figure), exact, ...interval };
}

const phrase = ({ stream, place }: Selection): string => `${stream.noun} ${place}`.trim();
const concluded = (...readouts: Readout[]): Worked => ({ readouts, verdict: { says: readouts.at(-1)!.figure! } });

/** People leave the year out, so an answer may. */
const shortLabel = ({ label }: Selection): string => label.replace(/^(\d+ \p{L}+) \d{4}$/u, "$1");

function counted(selection: Selection): Readout {
  const count = selection.sketch.count();
  const text = `There were ${count.distinct} different ${phrase(selection)}${selection.place ? "" : " in all"}.`;
  return readout(selection, text, count.distinct, count);
}

function united(selections: Selection[]): Readout {
  const count = Sketch.union(selections.map(({ sketch }) => sketch)).count();
  const text = `Taken together, there were ${count.distinct} different ${selections.map(phrase).join(" or ")}.`;
  return readout(selections[0]!, text, count.distinct, count);
}

/** Every group that ties for the first place is named. */
function ranked(groups: Selection[], kind: string, end: "most" | "fewest"): Worked {
  const counts = groups.map((group) => ({ group, count: group.sketch.count() }));
  counts.sort((a, b) => (end === "most" ? -1 : 1) * (a.count.distinct - b.count.distinct));
  const { group, count } = counts[0]!;
  const names = counts.filter((other) => other.count.distinct === count.distinct).map((other) => other.group.label);
  const winners = names.length > LISTED_GROUPS ? `a tie of ${names.length}` : names.join(" and ");
  const text = `The ${kind} with the ${end} ${group.stream.noun} was ${winners}, with ${count.distinct}.`;
  return {
    readouts: [readout(group, text, count.distinct, count)],
    verdict: names.length === 1 ? { says: shortLabel(group) } : undefined,
  };
}

/** The part of `first` that is in `second` or, with `outside`, that is not. */
function overlapping(first: Selection, second: Selection, outside: boolean, asShare: boolean): Readout {
  const { exact, intersection, firstInSecond } = overlap(first.sketch, second.sketch);
  const [part, whole] = asShare ? [firstInSecond, 1] : [intersection, first.sketch.count().distinct];
  const scaled = (amount: number): number => Math.max(0, (asShare ? 100 : 1) * (outside ? whole - amount : amount));
  const [low, high] = [scaled(part.low), scaled(part.high)].sort((a, b) => a - b) as [number, number];
  const figure = Math.round(scaled(part.value));
  const among = first.stream === second.stream ? `there ${second.place}` : phrase(second);
  const text = `${figure}${asShare ? "%" : ""} of the ${phrase(first)} were ${outside ? "not" : "also"} ${among}.`;
  return readout(first, text, figure, { exact, low, high });
}

function compared(first: Selection, second: Selection, wording: Wording): Worked {
  const [a, b] = [first.sketch.count(), second.sketch.count()];
  const gap = a.distinct - b.distinct;
  const [large, small] = gap > 0 ? [a, b] : [b, a];
  const interval = { exact: a.exact && b.exact, low: large.low - small.high, high: large.high - small.low };
  const relation =
    gap === 0 ? `as many ${phrase(first)} as` : `${Math.abs(gap)} ${gap > 0 ? "more" : "fewer"} ${phrase(first)} than`;
  // Two independent errors add in squares.
  const unsure = Math.abs(gap) < Math.hypot(a.high - a.low, b.high - b.low) / 2;
  const text = `There were ${relation} ${phrase(second)}${unsure ? ", which is too close to tell" : ""}.`;
  const readouts = [counted(first), counted(second), readout(first, text, Math.abs(gap), interval)];
  if (unsure) return { readouts };
  const wanted = wording.cues("equal") ? 0 : wording.cues("fewer", "fewest") ? -1 : 1;
  if (wording.isYesOrNo && !wording.cues("either")) return { readouts, verdict: { yes: Math.sign(gap) === wanted } };
  if (wording.cues("difference") || /\bhow many\b/i.test(wording.text)) return concluded(...readouts);
  const [winner, loser] = gap * wanted > 0 ? [first, second] : [second, first];
  return { readouts, verdict: gap === 0 ? undefined : { says: shortLabel(winner), not: [shortLabel(loser)] } };
}

function weighed(selection: Selection, { limit, holds }: Threshold): Worked {
  const count = selection.sketch.count();
  const order = count.distinct - Number(limit);
  const unsure = !count.exact && count.low <= Number(limit) && Number(limit) <= count.high;
  const text = unsure ? `That is too close to ${limit} to tell.` : `That is ${relationOf(order)} ${limit}.`;
  return {
    readouts: [counted(selection), readout(selection, text, count.distinct, count)],
    verdict: unsure ? undefined : { yes: holds(order) },
  };
}

function ofGroups({ groups, kind, threshold }: Selections, wording: Wording): Worked | undefined {
  const listable = groups.length <= LISTED_GROUPS && wording.cuesOnly("count", "each");
  if (threshold) {
    const listed = listable && /^\W*(which|what|when)\b/i.test(wording.text);
    return listed ? { readouts: groups.flatMap((group) => weighed(group, threshold).readouts) } : undefined;
  }
  const end = wording.cues("most") ? "most" : wording.cues("fewest") ? "fewest" : undefined;
  if (end) return wording.cuesOnly("count", end) && !wording.isYesOrNo ? ranked(groups, kind, end) : undefined;
  return listable && (wording.cues("each") || /\bby\b/i.test(wording.text))
    ? { readouts: groups.map(counted) }
    : undefined;
}

function ofPair(first: Selection, second: Selection, wording: Wording): Worked | undefined {
  if (wording.cues("more", "fewer", "most", "fewest", "difference", "equal")) {
    const plain = wording.cuesOnly("count", "either", "more", "fewer", "most", "fewest", "difference", "equal");
    return plain ? compared(first, second, wording) : undefined;
  }
  const joined = /\b(and|or)\b/i.test(wording.text.slice(first.at, second.at));
  // Addresses and pages have no members in common to speak of.
  if (first.stream.field !== second.stream.field) {
    return joined && wording.cuesOnly("count", "each") ? { readouts: [counted(first), counted(second)] } : undefined;
  }
  if (wording.isYesOrNo) return undefined;
  const asShare = wording.cues("share");
  const negation = wording.placeOf("not");
  if (negation !== undefined) {
    const reversed = negation < first.at && /\bbut\b/i.test(wording.text.slice(first.at, second.at));
    const clear =
      (reversed || (negation > first.at && negation < second.at)) && wording.cuesOnly("count", "not", "share", "both");
    return clear
      ? concluded(reversed ? overlapping(second, first, true, asShare) : overlapping(first, second, true, asShare))
      : undefined;
  }
  if (wording.cues("jaccard")) {
    const { exact, jaccard } = overlap(first.sketch, second.sketch);
    const percent = Math.round(100 * jaccard.value);
    const text = `The Jaccard index of ${phrase(first)} and ${phrase(second)} is ${percent}%.`;
    return concluded(readout(first, text, percent, { exact, low: 100 * jaccard.low, high: 100 * jaccard.high }));
  }
  if (wording.cues("either") && wording.cuesOnly("count", "either")) return concluded(united([first, second]));
  if (!wording.cuesOnly("count", "both", "share", "each")) return undefined;
  // "How many clients got errors?" joins nothing: it asks for those that are in both.
  if (wording.cues("both", "share") || !joined) return concluded(overlapping(first, second, false, asShare));
  return {
    readouts: [counted(first), counted(second), overlapping(first, second, false, false), united([first, second])],
  };
}

/** Undefined when the sketches cannot give what is asked, such as the overlap of three. */
export function workOutCounts(selections: Selections, wording: Wording): Worked | undefined {
  const { named, groups, kind, threshold } = selections;
  const [first, second, third] = named as [Selection, ...Selection[]];
  if (groups.length > 0) return ofGroups(selections, wording);
  if (!second && !wording.cuesOnly("count", "either")) return undefined;
  if (threshold) return !second && wording.isYesOrNo ? weighed(first, threshold) : undefined;
  if (!second) return wording.isYesOrNo ? undefined : concluded(counted(first));
  if (!third) return ofPair(first, second, wording);
  const end = (["most", "fewest"] as const).find((cue) => wording.cues(cue));
  if (end) return wording.cuesOnly("count", "either", end) ? ranked(named, kind, end) : undefined;
  if (wording.cuesOnly("count", "each")) return { readouts: named.map(counted) };
  const alike = named.every(({ stream }) => stream.field === first.stream.field);
  return alike && wording.cuesOnly("count", "either") ? concluded(united(named)) : undefined;
}
