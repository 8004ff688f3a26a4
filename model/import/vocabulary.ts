/** What the import reads of `tokenizer.json`. */
export interface Tokenizer {
  model: { vocab: Record<string, number>; merges: string[] };
  added_tokens: { id: number; special: boolean }[];
}

const NORMAL_TOKEN = 1;
export const CONTROL_TOKEN = 3;

/** The text and llama.cpp's type of each token, by id. */
export function vocabularyOf(tokenizer: Tokenizer): { tokens: string[]; types: Int32Array } {
  const tokens: string[] = [];
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = text;
  const types = new Int32Array(tokens.length).fill(NORMAL_TOKEN);
  for (const { id, special } of tokenizer.added_tokens) if (special) types[id] = CONTROL_TOKEN;
  return { tokens, types };
}
