/** Decides whether counts and values, rather than notes, answer a question. */
import type { Store } from "../../store/index.ts";
import type { Candidate } from "../evidence.ts";
import type { Routed } from "../modes.ts";
import { isYesOrNo } from "../reads.ts";
import type { Reply, Reads } from "../reads.ts";
import { countReadouts } from "./counts.ts";
import type { Readout } from "./readout.ts";
import { selectionsIn } from "./selections.ts";
import { valueReadouts } from "./values.ts";
import { keysOf, Wording } from "./wording.ts";

export type { Readout } from "./readout.ts";
export { keysOf } from "./wording.ts";

/** Accounts for the cues alone. */
const NEUTRAL = new Wording("");

/** Words that say only that something was there or stands so. Any other word may narrow the question. */
const PRESENCE = new Set(
  `came come comes coming saw see seen visit visited visits appear appeared appears occur occurred show showed shown up
   active present record recorded log logged exist existed connect connected arrive arrived hit get got made make far
   end ended left stand stands contain contains stored tell give know please time`.split(/\s+/),
);

export interface Readouts {
  readouts: Readout[];
  /** A note that holds the rest of the question. */
  note?: Candidate;
}

/**
 * A count of all clients is a wrong answer to "How many clients got errors?". So readouts are used only if they account
 * for the whole question, alone or with one note that does not account for it by itself.
 */
export async function readoutsFor(
  store: Store,
  question: string,
  { terms, chain }: Routed,
): Promise<Readouts | undefined> {
  const wording = new Wording(question);
  const words = terms.map(({ word }) => word);
  const selections = await selectionsIn(store, wording);
  const readouts = [...countReadouts(selections, wording), ...valueReadouts(store, wording, words)];
  if (readouts.length === 0) return undefined;

  const open = [...terms.keys()].filter((i) => !wording.explains(words[i]!) && !PRESENCE.has(words[i]!.toLowerCase()));
  if (open.length === 0) return { readouts };
  const [note] = chain;
  const named = [...terms.keys()].filter((i) => wording.explains(words[i]!) && !NEUTRAL.explains(words[i]!));
  const holds = (i: number): boolean => note?.matched.includes(i) ?? false;
  return open.every(holds) && !named.every(holds) ? { readouts, note } : undefined;
}

const numbersIn = (text: string): string[] =>
  text.replace(/(?<=\d),(?=\d{3}\b)/g, "").match(/(?:(?<!\w)-)?\d+(?:\.\d+)?/g) ?? [];

/** Whether the text answers in the readouts' own terms: their words, and for a quantity one of their figures. */
function isCopied(text: string, question: string, readouts: Readout[]): boolean {
  if (isYesOrNo(text)) return /^\W*(is|are|was|were|do|does|did|has|have|had)\b/i.test(question);
  const given = readouts.map((readout) => readout.text).join("\n");
  const [numbers, words] = [new Set(numbersIn(given)), new Set(keysOf(given))];
  const figures = readouts.flatMap(({ figure }) => numbersIn(figure ?? ""));
  const wantsFigure =
    figures.length > 0 && /\b(how (many|much)|number of|what (is|was|share|percent\w*))\b/i.test(question);
  return (
    numbersIn(text).every((number) => numbers.has(number)) &&
    keysOf(text.replace(/\d/g, "")).every((key) => words.has(key)) &&
    (!wantsFigure || numbersIn(text).some((number) => figures.includes(number)))
  );
}

/** One pass of the model over the readouts. Its answer is taken only if it adds no number of its own. */
export async function readOut(reads: Reads, question: string, { readouts, note }: Readouts): Promise<Reply> {
  const reply = await reads.answer(note ? [note] : [], readouts.map(({ text }) => text).join("\n"));
  const { step } = reply;
  if (step.rejected || isCopied(step.text, question, readouts)) return reply;
  if (note) return reads.grounded(reply);
  step.rejected = "it is not what the readouts say";
  return reply;
}
