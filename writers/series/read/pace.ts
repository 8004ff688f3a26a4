/** Follows the times of one source, to tell which of two is meant when the clocks go back and an hour comes twice. */
export class Pace {
  private time: number | undefined;
  private step = Infinity;
  private stepBefore = Infinity;

  /** Of a row's two possible times, the one nearer to where the rows before it were heading, forwards or backwards. */
  choose(first: number, second: number): number {
    const { time: last, step, stepBefore } = this;
    if (last === undefined) return (this.time = first);
    // The shorter of two steps, since one may be a gap.
    const usual = Math.abs(step) < Math.abs(stepBefore) ? step : stepBefore;
    const expected = last + (Number.isFinite(usual) ? usual : 0);
    const time = Math.abs(second - expected) < Math.abs(first - expected) ? second : first;
    this.stepBefore = step;
    this.step = time - last;
    return (this.time = time);
  }
}
