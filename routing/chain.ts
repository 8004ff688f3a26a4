/** Decides whether a question spans notes. Some path nearly always beats the best note, so it must do so clearly. */
import { stepsOf } from "./path.ts";
import type { Path } from "./path.ts";
import type { QuestionTerm } from "./question.ts";

/** The margin over the best note, for a path that goes by subjects and for one that only adds words. */
const MARGIN = { subjects: 1.12, words: 1.35 };

/** What a subject earns when the question really names it. */
const NAMED = 0.3;

/** The steps of the best path, or else `single`, the best match. `paths` come best first. */
export function chainOf(terms: QuestionTerm[], paths: Path[], single: Path): Path[] {
  const lacking = [...terms.keys()].filter((i) => single.last.earnings[i] === 0);
  if (lacking.length === 0) return [single];

  // A path is a detour if it starts from a note that has nothing which the best match lacks.
  const best = paths.find((path) => {
    const { last } = stepsOf(path)[0]!;
    return last === single.last || lacking.some((i) => last.earnings[i]! > 0);
  })!;
  const [first, second, third] = stepsOf(best);
  if (!first || !second) return [single];

  const steps = third?.newTerms ? [first, second, third] : [first, second];
  const bySubjects = second.via?.link.kind === "subject" || Math.min(first.newSubject, second.newSubject) > NAMED;
  const addsWords = steps.some(({ last }) => lacking.some((i) => last.earnings[i]! > 0));
  const margin = bySubjects ? MARGIN.subjects : addsWords ? MARGIN.words : Infinity;
  return best.value > margin * single.value ? steps : [single];
}
