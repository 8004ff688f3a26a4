/** Works out, in code, the counts that a question needs, and words them as sentences for the model to answer from. */
import { overlap, Sketch } from "../../sketch/index.ts";
import type { Readout as Count } from "../../sketch/index.ts";
import type { Readout } from "./readout.ts";
import type { Selection, Selections } from "./selections.ts";
import type { Wording } from "./wording.ts";

/** More groups than this are not listed one by one. */
const LISTED_GROUPS = 12;

type Interval = Pick<Count, "exact" | "low" | "high">;

function readout({ stream }: Selection, text: string, figure: number, { exact, low, high }: Interval): Readout {
  return {
    id: stream.id,
    ref: `stream:${stream.name}`,
    text,
    figure: String(figure),
    exact,
    ...(!exact && { low, high }),
  };
}

const phrase = ({ stream, place }: Selection): string => `${stream.noun} ${place}`.trim();

function counted(selection: Selection): Readout {
  const count = selection.sketch.count();
  return readout(
    selection,
    `There were ${count.distinct} different ${phrase(selection)}${selection.place ? "" : " in all"}.`,
    count.distinct,
    count,
  );
}

function united(selections: Selection[]): Readout {
  const count = Sketch.union(selections.map(({ sketch }) => sketch)).count();
  const text = `Taken together, there were ${count.distinct} different ${selections.map(phrase).join(" or ")}.`;
  return readout(selections[0]!, text, count.distinct, count);
}

/** Every group that ties for the first place is named. */
function ranked(groups: Selection[], kind: string, end: "most" | "fewest"): Readout {
  const counts = groups.map((group) => ({ group, count: group.sketch.count() }));
  counts.sort((a, b) => (end === "most" ? -1 : 1) * (a.count.distinct - b.count.distinct));
  const { group, count } = counts[0]!;
  const names = counts.filter((other) => other.count.distinct === count.distinct).map((other) => other.group.label);
  const winners = names.length > LISTED_GROUPS ? `a tie of ${names.length}` : names.join(" and ");
  return readout(
    group,
    `The ${kind} with the ${end} ${group.stream.noun} was ${winners}, with ${count.distinct}.`,
    count.distinct,
    count,
  );
}

function paired(first: Selection, second: Selection, wording: Wording): Readout[] {
  const [a, b] = [first.sketch.count(), second.sketch.count()];
  const both = overlap(first.sketch, second.sketch);
  const { exact, intersection, firstInSecond } = both;
  const common = Math.round(intersection.value);
  const rounded = (low: number, high: number): Interval => ({
    exact,
    low: Math.max(0, Math.floor(low)),
    high: Math.ceil(high),
  });
  const among = first.stream === second.stream ? `there ${second.place}` : phrase(second);
  if (wording.cues("share")) {
    const percent = Math.round(100 * firstInSecond.value);
    const text = `${percent}% of the ${phrase(first)} were also ${among}.`;
    return [readout(first, text, percent, rounded(100 * firstInSecond.low, 100 * firstInSecond.high))];
  }
  if (wording.cues("only")) {
    const rest = Math.max(0, a.distinct - common);
    const text = `${rest} of the ${phrase(first)} were not ${among}.`;
    return [readout(first, text, rest, rounded(a.low - intersection.high, a.high - intersection.low))];
  }
  if (wording.cues("both")) {
    return [
      readout(
        first,
        `${common} of the ${phrase(first)} were also ${among}.`,
        common,
        rounded(intersection.low, intersection.high),
      ),
    ];
  }
  if (!wording.cues("compare") && !wording.cues("most") && !wording.cues("fewest")) return [];
  const gap = a.distinct - b.distinct;
  const verdict =
    gap === 0 ? `as many ${phrase(first)} as` : `${Math.abs(gap)} ${gap > 0 ? "more" : "fewer"} ${phrase(first)} than`;
  const [large, small] = gap > 0 ? [a, b] : [b, a];
  const interval = rounded(large.low - small.high, large.high - small.low);
  return [
    counted(first),
    counted(second),
    readout(first, `There were ${verdict} ${phrase(second)}.`, Math.abs(gap), interval),
  ];
}

/** "More than 600?" is settled here too. */
function weighed(selection: Selection, thresholds: number[]): Readout[] {
  const count = selection.sketch.count();
  const relation = (limit: number): string =>
    count.distinct > limit ? "more than" : count.distinct < limit ? "fewer than" : "exactly";
  return thresholds.map((limit) => readout(selection, `That is ${relation(limit)} ${limit}.`, count.distinct, count));
}

/** Empty when the sketches cannot give what is asked, such as the overlap of three. */
export function countReadouts({ named, groups, kind, thresholds }: Selections, wording: Wording): Readout[] {
  const ends = (["most", "fewest"] as const).filter((end) => wording.cues(end));
  if (groups.length > 0 && thresholds.length > 0) {
    return groups.length > LISTED_GROUPS
      ? []
      : groups.flatMap((group) => [counted(group), ...weighed(group, thresholds)]);
  }
  if (groups.length > 0 && ends.length > 0) return ends.map((end) => ranked(groups, kind, end));
  if (groups.length > 0) return groups.length > LISTED_GROUPS || !wording.cues("each") ? [] : groups.map(counted);

  const [first, second, third] = named;
  if (!first) return [];
  const overlapping = wording.cues("both") || wording.cues("only") || wording.cues("share");
  if (!second) return overlapping || ends.length > 0 ? [] : [counted(first), ...weighed(first, thresholds)];
  if (third && overlapping) return [];
  const pair = third ? [] : paired(first, second, wording);
  if (pair.length > 0) return pair;
  if (ends.length > 0) return ends.map((end) => ranked(named, kind, end));
  return wording.cues("each") || wording.cues("compare") ? named.map(counted) : [united(named)];
}
