export const ASSIGNMENT_LIMITS = {
  /** One input, in bytes. It is applied whole or not at all, so it is held in memory and stored as one batch. */
  inputBytes: 8 * 2 ** 20,
  /** Assignments in one input. */
  assignments: 200_000,
  /** One line of statements, in characters. */
  lineLength: 32_768,
} as const;
