export const STATE_LIMITS = {
  /** A number's digits before the point, and again after it, when it is written out. */
  digits: 100,
  /** A variable's name, and an idempotency key, in characters. */
  nameLength: 256,
  /** A text value, in characters. */
  textLength: 16_384,
} as const;
