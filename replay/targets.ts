import type { FilterOptions, FindingView } from "../memory/index.ts";
import type { Wording } from "./exercise.ts";
import type { Truth } from "./logs.ts";

/** A true anomaly, and the finding that a writer made of it, if one did. */
export interface Target {
  truth: Truth;
  finding?: FindingView;
  /** Its series has other findings too. */
  crowded: boolean;
}

export function liesIn({ series, from, to }: Truth, finding: FindingView): boolean {
  return finding.series === series && Date.parse(finding.time) >= from && Date.parse(finding.time) <= to;
}

/** Of several findings in one window, the one that is furthest from its usual level. */
export function targetOf(truth: Truth, findings: FindingView[]): Target {
  const size = ({ value, usual }: FindingView): number => Math.abs(value - usual);
  const inside = findings.filter(
    (finding) => liesIn(truth, finding) && (truth.value ?? finding.value) === finding.value,
  );
  const crowded = findings.filter(({ series }) => series === truth.series).length > 1;
  return { truth, finding: inside.sort((a, b) => size(b) - size(a))[0], crowded };
}

export function questionOn({ truth }: Target, { question }: Wording): string {
  return question.replaceAll("{series}", () => truth.series);
}

/** Where a series has several findings, the asker says when, as a user would with `--since` and `--until`. */
export function windowOf({ truth, crowded }: Target): FilterOptions {
  return crowded ? { since: truth.from, until: truth.to } : {};
}
