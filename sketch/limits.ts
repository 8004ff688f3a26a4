export const SKETCH_LIMITS = {
  /** A sketch's registers are a power of two in this range. Each is one byte. */
  minRegisters: 16,
  maxRegisters: 65_536,
} as const;
