/** Apart from `decode`, so that the package's types need none of node-llama-cpp's, which fail a strict check. */

export interface Decoding {
  maxTokens: number;
  /** Stop at the end of the first line. */
  oneLine?: boolean;
  /** What the model is expected to quote. It saves time where it is right; each token is still the model's own choice. */
  draft?: string;
  signal?: AbortSignal;
  /** Called with all that is said so far. */
  onText?: (text: string) => void;
}

export interface Decoded {
  text: string;
  /** The probability of each token chosen, with the one that ended the text. */
  probabilities: number[];
}
