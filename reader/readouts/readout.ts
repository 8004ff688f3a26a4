/** A result worked out in code, as a sentence that the model is given. */
export interface Readout {
  /** Of the stream or the variable. */
  id: string;
  /** `stream:NAME` or `state:NAME`. */
  ref: string;
  text: string;
  /** The count or value that the sentence is about. */
  figure?: string;
  exact: boolean;
  /** The 95% interval of an estimate. */
  low?: number;
  high?: number;
}

/** What any right answer must say. */
export type Verdict = { yes: boolean } | { says: string; not?: string[] };

/** Without a verdict, no short answer would do, and the sentences themselves are the answer. */
export interface Worked {
  readouts: Readout[];
  verdict?: Verdict;
}
