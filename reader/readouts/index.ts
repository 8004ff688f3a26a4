/** Decides whether counts and values, rather than notes, answer a question, and holds the model to them. */
import type { Store } from "../../store/index.ts";
import type { Candidate } from "../evidence.ts";
import type { Routed } from "../route.ts";
import { isYesOrNo } from "../wanted.ts";
import type { Reads } from "../reads.ts";
import { workOutCounts } from "./counts.ts";
import type { Worked } from "./readout.ts";
import { selectionsIn } from "./selections.ts";
import { workOutValues } from "./values.ts";
import { Wording } from "../wording.ts";

export type { Readout } from "./readout.ts";

/** Words that say only that something was there or stands so. Any other word may narrow the question. */
const PRESENCE = new Set(
  `came come comes coming saw see seen visit visited appear appeared appears occur occurred show showed shown up active
   present record recorded log logged exist existed connect connected arrive arrived hit get got made make far end
   ended left remain remains remaining stand stands contain contains stored hold holds set tell give know please time
   site server access accessed address addresses roughly approximately big index minus across over after assignments`.split(
    /\s+/,
  ),
);

export interface Readouts extends Worked {
  /** A note that holds the rest of the question. */
  note?: Candidate;
}

/**
 * A count of all clients is a wrong answer to "How many clients used Firefox?". So readouts are used only if they account
 * for the whole question, alone or with one note that does not account for it by itself. Otherwise, if the question
 * named a stream or a variable, the result is a hint for the user.
 */
export async function readoutsFor(
  store: Store,
  question: string,
  { terms, chain }: Routed,
): Promise<Readouts | { hint?: string }> {
  const words = terms.map(({ word }) => word);
  let wording = new Wording(question);
  const { streams, selections } = await selectionsIn(store, wording);
  let worked = selections && workOutCounts(selections, wording);
  if (!worked) worked = workOutValues(store, (wording = new Wording(question)), words);
  const counting =
    streams[0] && `The stream "${streams[0]}" cannot give just that. See \`masread count\` and \`masread overlap\`.`;
  if (!worked) return { hint: counting };

  const named = [...words.keys()].filter((i) => wording.names(words[i]!));
  const open = [...words.keys()].filter(
    (i) => !named.includes(i) && !wording.isCue(words[i]!) && !PRESENCE.has(words[i]!.toLowerCase()),
  );
  if (open.length === 0) return worked;
  const [note] = chain;
  const holds = (i: number): boolean => note?.matched.includes(i) ?? false;
  if (open.every(holds) && !named.every(holds)) return { readouts: worked.readouts, note };
  const unknown = open.map((i) => `"${words[i]}"`).join(", ");
  return {
    hint: `${worked.readouts[0]!.ref} says nothing of ${unknown}. See \`masread count\` and \`masread state get\`.`,
  };
}

const numbersIn = (text: string): string[] =>
  text.replace(/(?<=\d),(?=\d{3}\b)/g, "").match(/(?:(?<!\w)-)?\d+(?:\.\d+)?/g) ?? [];

function mentions(text: string, name: string): boolean {
  const lowered = (some: string): string => some.toLowerCase().replace(/(?<=\d),(?=\d{3}\b)/g, "");
  return new Wording(lowered(text)).takeExact(lowered(name)) !== undefined;
}

/** Whether the model's answer says what the code found, with no number of its own. */
export function agrees(text: string, { readouts, verdict }: Worked): boolean {
  if (verdict && "yes" in verdict) return isYesOrNo(text) && /^yes/i.test(text) === verdict.yes;
  const given = new Set(readouts.flatMap((readout) => numbersIn(readout.text)));
  if (!verdict || !numbersIn(text).every((number) => given.has(number))) return false;
  const negated = text.includes(`-${verdict.says}`);
  return !negated && mentions(text, verdict.says) && !verdict.not?.some((other) => mentions(text, other));
}

/**
 * One pass of the model over the readouts. They are right whatever it makes of them, so if its answer strays, they are
 * the answer. Undefined when the note that had to supply the rest did not.
 */
export async function readOut(reads: () => Promise<Reads>, worked: Readouts): Promise<string | undefined> {
  const { readouts, verdict, note } = worked;
  const given = readouts.map(({ text }) => text).join("\n");
  if (!verdict && !note) return given;
  const { step } = await (await reads()).plain(note ? [note] : [], { given });
  if (note) {
    const copied = readouts.some(({ figure }) => figure && agrees(step.text, { readouts, verdict: { says: figure } }));
    if (!copied) step.rejected ??= (await reads()).judge([note]).rejection(step.text);
    return step.rejected ? undefined : step.text;
  }
  if (agrees(step.text, worked)) return step.text;
  step.rejected = "it is not what the readouts say";
  return verdict && "yes" in verdict ? `${verdict.yes ? "Yes" : "No"}. ${given}` : given;
}
