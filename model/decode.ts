import type { LlamaModel, Token } from "node-llama-cpp";
import type { Decoded, Decoding } from "./decoding.ts";
import { guesses } from "./draft.ts";
import { ROW_GROUP } from "./sequence.ts";
import type { Candidate, Sequence } from "./sequence.ts";

/** The most drafted tokens that are checked in one batch. Batches start small, and double while the draft is right. */
export const DRAFT_TOKENS = 32;

/** Decodes greedily from the token `first`, and leaves the sequence as it was. */
export async function decode(
  model: LlamaModel,
  sequence: Sequence,
  first: Candidate,
  options: Decoding,
): Promise<Decoded> {
  const { maxTokens, oneLine, draft = "", signal, onText } = options;
  const said: Token[] = [];
  const probabilities: number[] = [];
  const spoken = (): string => model.detokenize(said).trimStart();
  const take = ({ token, probability }: Candidate): boolean => {
    probabilities.push(probability);
    if (model.isEogToken(token)) return false;
    return said.push(token) < maxTokens && !(oneLine && spoken().includes("\n"));
  };
  let [next, batch, held] = [[first], ROW_GROUP, 0];
  for (;;) {
    const more = next.every(take);
    const text = (oneLine ? spoken().split("\n")[0]! : spoken()).trimEnd();
    onText?.(text);
    if (!more) return sequence.rewind(held).then(() => ({ text, probabilities }));
    const guessed = guesses(model, draft, said, batch - 1);
    const choices = await sequence.feed([said.at(-1)!, ...guessed], guessed.length + 1, signal);
    const right = choices.findIndex(([{ token }], i) => token !== guessed[i]);
    await sequence.rewind(guessed.length - right);
    next = choices.slice(0, right + 1).map(([likeliest]) => likeliest);
    batch = right === batch - 1 ? Math.min(DRAFT_TOKENS, 2 * batch) : ROW_GROUP;
    held += right + 1;
  }
}
