/** Guesses at what the model will say next, from a text that it is expected to quote. */
import type { LlamaModel, Token } from "node-llama-cpp";

/** What is said is looked up by its last tokens: as many as are found, up to this. */
const LOOKUP_TOKENS = 3;

/** More characters than nearly any token has. */
const TOKEN_CHARACTERS = 12;

/** The end of the place where `draft` has `words` that is nearest to `near`. */
function nearestEnd(draft: string, words: string, near: number): number | undefined {
  const from = Math.max(0, near - words.length);
  const places = [draft.lastIndexOf(words, from), draft.indexOf(words, from)].filter((at) => at >= 0);
  const [nearest] = places.toSorted((a, b) => Math.abs(a - from) - Math.abs(b - from));
  return nearest === undefined ? undefined : nearest + words.length;
}

/** Up to `count` tokens that follow `said` in `draft`. It goes by text, as a quote's first word has other tokens. */
export function guesses(model: LlamaModel, draft: string, said: Token[], count: number): Token[] {
  const { length } = model.detokenize(said);
  for (let tail = Math.min(LOOKUP_TOKENS, said.length); tail > 0; tail--) {
    const end = nearestEnd(draft, model.detokenize(said.slice(-tail)), length);
    if (end === undefined) continue;
    const following = draft.slice(end, end + TOKEN_CHARACTERS * count).toWellFormed();
    return model.tokenize(following, false, "trimLeadingSpace").slice(0, count);
  }
  return [];
}
