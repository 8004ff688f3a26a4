/** How likely each path is to be just the notes that the question needs: a softmax over a weighted sum of its traits. */
import type { Match } from "./matcher.ts";
import { stepsOf } from "./path.ts";
import type { Path } from "./path.ts";
import type { Question } from "./question.ts";

/** Each trait's weight without vectors, and with them. They are the maximum-likelihood fit to the train questions. */
const WEIGHTS = {
  // The path as a whole: what the walk gives its words and links, and the shares of the question that it holds.
  worth: [2, 1.9],
  scaledWorth: [2.1, 0],
  longWorth: [0, 2.4],
  terms: [5.1, 0],
  names: [2.7, 4.1],
  // Its first note.
  firstSubject: [-2, -4.4],
  closeness: [0, 7.9],
  briefCloseness: [0, 9.8],
  // A second note costs much, and must be named or linked to pay for itself.
  second: [-5.3, -7.2],
  firstSuffices: [-3.4, -1.9],
  bothNamed: [6.6, 6],
  mention: [2, 3],
  linkFromNamed: [3.1, 1.3],
  secondCosine: [0, 3.2],
  linkedCosine: [0, 3.1],
  // So does a third, but less among short notes, each of which holds one fact.
  third: [-6.8, -8.9],
  briefThird: [3.4, 4.3],
  thirdNamed: [4.8, 4.8],
  thirdMentioned: [2.9, 3.8],
  thirdAdds: [1.1, 3],
} satisfies Record<string, [number, number]>;

type Traits = Record<keyof typeof WEIGHTS, number>;
const TRAITS = Object.keys(WEIGHTS) as (keyof Traits)[];

/** The walk's best paths are weighed, and every single note. */
const WEIGHED = 150;

/** Notes are ranked by flatter odds than were fitted, so that the second-best explanations get places too. */
const FLATTENING = 2;

/** Keeps the scale finite where no note has a word of the question. */
const LEAST_MATCH = 0.3;

function traitsOf({ terms, brevity }: Question, path: Path, scale: number): Traits {
  const steps = stepsOf(path);
  const [first, second, third] = steps as [Path, Path?, Path?];
  const held = (some: Path[], namesOnly: boolean): number => {
    let [part, total] = [0, 0];
    terms.forEach(({ weight, known, specific }, i) => {
      if (!known || (namesOnly && !specific)) return;
      total += weight;
      if (some.some(({ last }) => last.earnings[i]! > 0)) part += weight;
    });
    return total && part / total;
  };
  const worth = path.value - (first.last.direct - first.last.lexical);
  const link = second?.via?.link.strength ?? 0;
  const cosine = second?.last.cosine ?? 0;
  return {
    worth,
    scaledWorth: worth / scale,
    longWorth: worth * (1 - brevity),
    terms: held(steps, false),
    names: held(steps, true),
    firstSubject: (first.newSubject / scale) * (1 - brevity),
    closeness: first.last.closeness,
    briefCloseness: first.last.closeness * brevity,
    second: Number(second !== undefined),
    firstSuffices: second ? held([first], false) : 0,
    bothNamed: Math.min(first.newSubject, second?.newSubject ?? 0),
    mention: second?.via?.link.kind === "subject" ? link : 0,
    linkFromNamed: first.newSubject * link,
    secondCosine: cosine,
    linkedCosine: cosine * Math.min(1, link),
    third: Number(third !== undefined),
    briefThird: third ? brevity : 0,
    thirdNamed: (third?.newSubject ?? 0) / scale,
    thirdMentioned: Number(third?.via?.link.kind === "subject"),
    thirdAdds: Number(Boolean(third?.newTerms)),
  };
}

/** Of the paths through the same notes, the one that the walk values most. It says which hop comes first. */
function distinct(paths: Path[]): Path[] {
  const kept = new Map<string, Path>();
  for (const path of paths) {
    if (path.before && kept.size >= WEIGHED) continue;
    const key = stepsOf(path)
      .map(({ last }) => last.note)
      .sort((a, b) => a - b)
      .join();
    if (!kept.has(key)) kept.set(key, path);
  }
  return [...kept.values()];
}

export interface Odds {
  /** The steps of the likeliest path. */
  chain: Path[];
  /** For each note, the chance that it is needed, and the step that reaches it on its likeliest path. */
  notes: Map<Match, { chance: number; step: Path }>;
}

/** `paths` come best first, and are not none. */
export function weigh(question: Question, paths: Path[], byMeaning: boolean): Odds {
  const scale = Math.sqrt(paths.reduce((most, { last }) => Math.max(most, last.lexical), LEAST_MATCH));
  const weighed = distinct(paths)
    .map((path) => {
      const traits = traitsOf(question, path, scale);
      return { path, logit: TRAITS.reduce((sum, name) => sum + traits[name] * WEIGHTS[name][byMeaning ? 1 : 0], 0) };
    })
    .sort((a, b) => b.logit - a.logit);
  const odds = weighed.map(({ logit }) => Math.exp((logit - weighed[0]!.logit) / FLATTENING));
  const total = odds.reduce((a, b) => a + b, 0);
  const notes: Odds["notes"] = new Map();
  weighed.forEach(({ path }, i) => {
    for (const step of stepsOf(path)) {
      if (!notes.has(step.last)) notes.set(step.last, { chance: 0, step });
      notes.get(step.last)!.chance += odds[i]! / total;
    }
  });
  return { chain: stepsOf(weighed[0]!.path), notes };
}
