/** Limits on series. Input past one is refused with `LIMIT_EXCEEDED`. */
export const SERIES_LIMITS = {
  /** Series in one input: its value columns times its `by` values. A detector holds up to about 130 kB. */
  series: 5000,
  /** Points of one input that is not in time order. They are sorted in memory, at about 40 bytes each. */
  unorderedPoints: 10_000_000,
} as const;
