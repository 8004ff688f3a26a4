/** Picks the way from routed notes to an answer, by the shape of the question and of its route. */
import { LATER } from "../../model/index.ts";
import { isFact, revises, shortfall, withQualifiers } from "../evidence.ts";
import type { Candidate } from "../evidence.ts";
import type { Judged, Reads, Reply } from "../reads.ts";
import { isYesOrNo } from "../wanted.ts";
import { comparedIn, readComparison } from "./compare/answer.ts";
import { followChain, readOnward } from "./hops.ts";
import { readList } from "./list.ts";
import { composeRestated } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";
import { readUntilSure } from "./single.ts";

/** A yes or no has no words to check. About something that short notes never mention, it must have this merit. */
const MIN_UNSUPPORTED_MERIT = -0.45;

/** Why a reply that the model gave is not borne out by its notes. */
function doubtOn({ question, tagger, routed }: Lookup, { step, notes, merit }: Judged): string | undefined {
  const sidecars = notes.map(({ card }) => card.sidecar);
  const unsure = isYesOrNo(step.text) && merit < MIN_UNSUPPORTED_MERIT;
  if (unsure && notes.every(isFact) && tagger.support(question, sidecars) < 1)
    return "it is a guess at what the notes do not mention";
  const read = routed.notes.filter((note) => notes.some(({ id }) => id === note.id));
  const evidence = routed.chain.length > 1 || read.length === 0 ? routed.chain : read;
  const hopped = notes.length > read.length;
  return hopped
    ? undefined
    : shortfall(routed.terms, evidence, merit) && "it is too unsure, for notes that match so little";
}

/** "Is the road open or closed?" seems to span two notes, of which one only revises the other. */
async function readRoute(lookup: Lookup): Promise<Judged> {
  const { terms, chain } = lookup.routed;
  if (chain.length === 1) return readOnward(lookup, await readUntilSure(lookup, chain[0]!));
  const [older, newer] = chain.toSorted((a, b) => a.at - b.at) as [Candidate, Candidate];
  if (chain.length > 2 || !revises(newer, older, terms)) return followChain(lookup);
  const reply = await readUntilSure({ ...lookup, routed: { terms, notes: [newer], chain: [newer] } }, newer);
  const unsettled = reply.step.rejected || isYesOrNo(reply.step.text);
  return unsettled ? composeRestated(lookup.reads, [older, newer], undefined, LATER) : reply;
}

/** The model is loaded only if the notes might answer. */
export async function answerFromNotes(
  load: () => Promise<Reads>,
  unread: Omit<Lookup, "reads">,
): Promise<Reply | { reason: string }> {
  const { question, routed } = unread;
  const compared = comparedIn(question, unread);
  const lack = shortfall(withQualifiers(question, routed), routed.chain);
  if (lack && !compared) return { reason: lack };
  const lookup = { ...unread, reads: await load() };
  const combined = await (compared ? readComparison(lookup, compared) : readList(lookup));
  if (combined) return combined;
  const reply = await readRoute(lookup);
  const doubt = !reply.step.rejected && doubtOn(lookup, reply);
  if (doubt) reply.step.rejected = doubt;
  return reply;
}
