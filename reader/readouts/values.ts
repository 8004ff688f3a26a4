/** The current values of the variables that a question names. */
import { compareNumbers } from "../../state/index.ts";
import type { Value } from "../../state/index.ts";
import type { Store } from "../../store/index.ts";
import type { Readout } from "./readout.ts";
import { keysOf } from "./wording.ts";
import type { Wording } from "./wording.ts";

/** Where the name stands in the question as a whole word, spelt exactly so. */
function spanOf(name: string, text: string): number | undefined {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at + name.length, at + name.length + 2)];
    if (!/[\p{L}\p{N}_][-.'’]?$/u.test(before) && !/^[-.]?[\p{L}\p{N}_]/u.test(after)) return at;
  }
  return undefined;
}

/** `retries_left` is named as it is spelt, or by its words: "How many retries are left?". Longer names go first. */
function namesIn(names: string[], wording: Wording, isTerm: (name: string) => boolean): string[] {
  const { text } = wording;
  const asked = new Set(keysOf(text));
  const candidates = names.filter((name) => keysOf(name).every((key) => asked.has(key)));
  const found: { name: string; at: number }[] = [];
  candidates.sort(
    (a, b) =>
      keysOf(b).length - keysOf(a).length ||
      Number(spanOf(b, text) !== undefined) - Number(spanOf(a, text) !== undefined),
  );
  for (const name of candidates) {
    const exact = spanOf(name, text);
    // A variable may be called "a" or "it". Such a word names it only where the question ends or goes on with a joint.
    const standsAlone =
      exact !== undefined && /^\s*($|[?,.]|(and|or|than|now|hold|equal)\b)/.test(text.slice(exact + name.length));
    if (!isTerm(name) && !standsAlone) continue;
    const at =
      exact === undefined ? wording.take(name) : wording.takeSpan(exact, exact + name.length) ? exact : undefined;
    if (at !== undefined) found.push({ name, at });
  }
  return found.sort((a, b) => a.at - b.at).map(({ name }) => name);
}

function comparison([first, a]: [string, Value], [second, b]: [string, Value]): string {
  const order = a.type === "number" && b.type === "number" ? compareNumbers(a.text, b.text) : undefined;
  if (order === 0 || a.text === b.text) return `${first} and ${second} are equal.`;
  if (order === undefined) return `${first} and ${second} are different.`;
  const [large, small] = order > 0 ? [first, second] : [second, first];
  return `${large} is larger, and ${small} is smaller.`;
}

/** `terms` are the question's content words. */
export function valueReadouts(store: Store, wording: Wording, terms: string[]): Readout[] {
  const { values } = store.variables.current().state;
  const content = new Set(terms.flatMap(keysOf));
  const names = namesIn([...values.keys()], wording, (name) => keysOf(name).some((key) => content.has(key)));
  const readout = (name: string, text: string): Readout => ({
    id: store.keys.name("variable", name),
    ref: `state:${name}`,
    text,
    exact: true,
  });
  const named = names.map((name): [string, Value] => [name, values.get(name)!]);
  const readouts = named.map(([name, { text }]) => ({
    ...readout(name, `The current value of ${name} is ${text}`),
    figure: text,
  }));
  const compares = named.length === 2 && (["compare", "most", "fewest"] as const).some((cue) => wording.cues(cue));
  return compares ? [...readouts, readout(names[0]!, comparison(named[0]!, named[1]!))] : readouts;
}
