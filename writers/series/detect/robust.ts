export interface Spread {
  centre: number;
  /** The standard deviation of the values that are not outliers. */
  sigma: number;
}

/** Turns the median absolute deviation of Gaussian noise into its standard deviation. */
const MAD_TO_SIGMA = 1.4826;
const SURELY_USUAL = 4;
/** Values further out than this say nothing about the noise. */
export const OUTLIER_SIGMAS = 5.5;

/** The lower of the two middle values where there are two, so that it is always one of the values. */
export function median(values: ArrayLike<number>): number {
  return new Float64Array(values).sort()[(values.length - 1) >> 1] ?? NaN;
}

export function medianOfThree(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

/** The MAD says which values are surely usual, and those give sigma: the MAD's own error is 15% on 60 points. */
export function spreadOf(values: readonly number[], leastSigma: number): Spread {
  const centre = median(values);
  const distances = values.map((value) => Math.abs(value - centre));
  const sigmaWithin = (limit: number): number => {
    const usual = distances.filter((distance) => distance <= limit);
    return Math.sqrt(usual.reduce((sum, distance) => sum + distance * distance, 0) / Math.max(1, usual.length - 1));
  };
  const rough = sigmaWithin(SURELY_USUAL * Math.max(MAD_TO_SIGMA * median(distances), leastSigma));
  return { centre, sigma: sigmaWithin(OUTLIER_SIGMAS * Math.max(rough, leastSigma)) };
}

/** The least sigma, in units of the last decimal place. */
const ROUNDING = 0.75;
/** Past twelve digits, a number holds only the errors of floating point. */
const DIGITS = 1e12;

/** The last decimal place that a series uses. A counter that goes from 0 to 2 has done nothing remarkable. */
export class Resolution {
  /** Below this, a difference may be only rounding. */
  leastSigma = ROUNDING;
  private scale = 1;
  private count = 0;
  /** Of the values' sizes. It is geometric, so that a fill value such as 1e38 does not blunt it. */
  private meanLog = 0;

  add(value: number): void {
    if (value === 0) return;
    const size = Math.abs(value);
    this.meanLog += (Math.log(size) - this.meanLog) / ++this.count;
    while (size * this.scale < DIGITS && this.scale < 1e100 && Math.round(size * this.scale) / this.scale !== size) {
      this.scale *= 10;
    }
    this.leastSigma = ROUNDING * Math.max(1 / this.scale, Math.exp(this.meanLog) / DIGITS);
  }
}
