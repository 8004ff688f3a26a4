import type { LlamaModel, Token } from "node-llama-cpp";
import type { Choice, Sequence } from "./sequence.ts";

/** Drafted tokens that are checked in one batch. A checked token costs a third of a decoded one. */
export const DRAFT_TOKENS = 32;

export interface Decoding {
  maxTokens: number;
  /** Stop at the end of the first line. */
  oneLine?: boolean;
  /** What the model is expected to say. It saves time where it is right; each token is still the model's own choice. */
  draft?: Token[];
  signal?: AbortSignal;
  /** Called with all that is said so far. */
  onText?: (text: string) => void;
}

export interface Decoded {
  text: string;
  /** The probability of each token chosen, with the one that ended the text. */
  probabilities: number[];
}

/** The draft's tokens that follow `said`: it is found by its last two tokens, as near to its own length as possible. */
function continuation(draft: Token[], said: Token[]): Token[] {
  const tail = said.slice(-2);
  let best: number | undefined;
  for (let end = tail.length; end <= draft.length; end++) {
    if (!tail.every((token, i) => draft[end - tail.length + i] === token)) continue;
    if (best === undefined || Math.abs(end - said.length) < Math.abs(best - said.length)) best = end;
  }
  return best === undefined ? [] : draft.slice(best, best + DRAFT_TOKENS);
}

/** Evaluates `prompt` and decodes greedily. */
export async function decode(
  model: LlamaModel,
  sequence: Sequence,
  prompt: Token[],
  options: Decoding,
): Promise<Decoded> {
  const { maxTokens, oneLine, draft = [], signal, onText } = options;
  const said: Token[] = [];
  const probabilities: number[] = [];
  const spoken = (): string => model.detokenize(said).trimStart();
  const take = ({ token, probability }: Choice): boolean => {
    probabilities.push(probability);
    if (model.isEogToken(token)) return false;
    return said.push(token) < maxTokens && !(oneLine && spoken().includes("\n"));
  };
  for (let pending = prompt; ; pending = said.slice(-1)) {
    const guesses = continuation(draft, said);
    const choices = await sequence.feed([...pending, ...guesses], guesses.length + 1, signal);
    const right = choices.findIndex(({ token }, i) => token !== guesses[i]);
    const more = choices.slice(0, right + 1).every(take);
    const text = (oneLine ? spoken().split("\n")[0]! : spoken()).trimEnd();
    onText?.(text);
    if (!more) return { text, probabilities };
    await sequence.rewind(guesses.length - right);
  }
}
