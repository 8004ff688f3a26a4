export const LOG_LIMITS = {
  /** Groups in one pass, at up to the default number of registers. With more registers, there are that many times fewer. */
  groups: 20_000,
  /** A group's name, in characters. */
  groupLength: 512,
} as const;
