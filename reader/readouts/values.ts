/** The current values of the variables that a question names, and what follows from them. */
import { compareNumbers, sum } from "../../state/index.ts";
import type { Value } from "../../state/index.ts";
import type { Store } from "../../store/index.ts";
import type { Readout, Worked } from "./readout.ts";
import { relationOf, takeThreshold } from "./threshold.ts";
import { keysOf } from "../wording.ts";
import type { Wording } from "../wording.ts";

/** More variables than this are not all listed. */
const LISTED_VARIABLES = 60;

type Variable = Value & { name: string; readout: Readout };

/** A variable may be called "a" or "it". Such a word names it only where the question ends, or goes on with a joint. */
const standsAlone = (rest: string): boolean =>
  /^\s*($|[-+?,.]|(and|or|than|now|hold|equal|larger|smaller|greater)\b)/.test(rest);

/**
 * `retries_left` is named as it is spelt, or by its words: "How many retries are left?". Longer names go first, and
 * words in the name's order before others, which keeps `alice_owes_bob` apart from `bob_owes_alice`.
 */
function namesIn(all: Iterable<string>, wording: Wording, terms: string[]): string[] {
  const asked = new Set(keysOf(wording.text));
  const content = new Set(terms.flatMap(keysOf));
  const candidates = [...all]
    .map((name) => ({ name, keys: keysOf(name) }))
    .filter(({ keys }) => keys.length > 0 && keys.every((key) => asked.has(key)));
  const found = new Map<string, number>();
  for (const length of [...new Set(candidates.map(({ keys }) => keys.length))].sort((a, b) => b - a)) {
    const peers = candidates.filter(({ keys }) => keys.length === length);
    for (const way of ["exact", "in order", "any order"] as const) {
      for (const { name, keys } of peers.filter((peer) => !found.has(peer.name))) {
        const isTerm = keys.some((key) => content.has(key));
        const alike = peers.filter((peer) =>
          way === "in order"
            ? peer.keys.join() === keys.join()
            : peer.keys.toSorted().join() === keys.toSorted().join(),
        );
        const at =
          way === "exact"
            ? wording.takeExact(name, isTerm ? undefined : standsAlone)
            : isTerm && alike.length === 1
              ? wording.take(name, way)
              : undefined;
        if (at !== undefined) found.set(name, at);
      }
    }
  }
  return [...found].sort((a, b) => a[1] - b[1]).map(([name]) => name);
}

const derived = ({ readout }: Variable, text: string, figure?: string): Readout => ({ ...readout, text, figure });

function ofOne(variable: Variable, wording: Wording): Worked | undefined {
  const { readout, type, text } = variable;
  const threshold = type === "number" ? takeThreshold(wording) : undefined;
  if (threshold && wording.isYesOrNo) {
    const order = compareNumbers(text, threshold.limit);
    const readouts = [readout, derived(variable, `That is ${relationOf(order)} ${threshold.limit}.`)];
    return wording.cuesOnly("value") ? { readouts, verdict: { yes: threshold.holds(order) } } : undefined;
  }
  if (wording.isYesOrNo) return { readouts: [readout] };
  return !threshold && wording.cuesOnly("value", "count", "either", "equal")
    ? { readouts: [readout], verdict: { says: text } }
    : undefined;
}

function ofTwo(a: Variable, b: Variable, wording: Wording): Worked {
  const given = [a.readout, b.readout];
  if (a.type !== "number" || b.type !== "number" || wording.cues("not")) return { readouts: given };
  const subtracts = wording.cues("difference") || / - |\bminus\b/.test(wording.text);
  if (subtracts || wording.cues("sum") || wording.text.includes("+")) {
    const total = sum(a.text, subtracts ? `-${b.text}`.replace("--", "") : b.text)?.text;
    const line = `${a.name} ${subtracts ? "minus" : "plus"} ${b.name} is ${total}.`;
    return total ? { readouts: [...given, derived(a, line, total)], verdict: { says: total } } : { readouts: given };
  }
  if (!wording.cues("more", "fewer", "most", "fewest", "equal")) return { readouts: given };
  const order = compareNumbers(a.text, b.text);
  const [large, small] = order > 0 ? [a, b] : [b, a];
  const line =
    order === 0 ? `${a.name} and ${b.name} are equal.` : `${large.name} is larger, and ${small.name} is smaller.`;
  const readouts = [...given, derived(a, line)];
  const wanted = [wording.cues("fewer", "fewest") && -1, wording.cues("equal") && 0, wording.cues("more", "most") && 1];
  if (wording.isYesOrNo && !wording.cues("either")) return { readouts, verdict: { yes: wanted.includes(order) } };
  const [winner, loser] = wanted.includes(1) ? [large, small] : [small, large];
  const chooses = order !== 0 && !wanted.includes(0) && /^\W*(which|what)\b/i.test(wording.text);
  return { readouts, verdict: chooses ? { says: winner.name, not: [loser.name] } : undefined };
}

/** `terms` are the question's content words. */
export function workOutValues(store: Store, wording: Wording, terms: string[]): Worked | undefined {
  const { values } = store.variables.current().state;
  // These ask about a variable's past, which `state history` has.
  if (values.size === 0 || /\bwhy\b|^\W*(who|when)\b.*\b(set|changed?|updated?)\b/i.test(wording.text))
    return undefined;
  const named = namesIn(values.keys(), wording, terms);
  const all = named.length === 0 && values.size <= LISTED_VARIABLES && /\b(values|variables)\b/i.test(wording.text);
  const variables = (all ? [...values.keys()].sort() : named).map((name): Variable => {
    const value = values.get(name)!;
    const text = `The current value of ${name} is ${value.text}.`;
    return {
      ...value,
      name,
      readout: { id: store.keys.name("variable", name), ref: `state:${name}`, text, figure: value.text, exact: true },
    };
  });
  const [first, second, third] = variables;
  if (!first) return undefined;
  if (third || all) return { readouts: variables.map(({ readout }) => readout) };
  return second ? ofTwo(first, second, wording) : ofOne(first, wording);
}
