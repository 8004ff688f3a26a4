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
