/** One HTML page that needs no script and no network. */
import escape from "escape-html";
import { clockOf } from "../store/index.ts";
import type { Control } from "./exercise.ts";
import type { PlottedSeries, ReplayResult, Trial } from "./result.ts";

const [WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM] = [480, 130, 52, 10, 10, 22];

const STYLE = `
  :root { color-scheme: light dark; --ink: light-dark(#1c2330, #e4e8ef); --soft: light-dark(#5d6878, #9aa5b5);
    --line: light-dark(#dde2ea, #333b49); --good: light-dark(#23704a, #63c996); --bad: light-dark(#c2372b, #ff8a7e);
    --data: light-dark(#3566b0, #86b0f0) }
  body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1040px; margin: 2em auto; padding: 0 1em }
  h1 { margin-bottom: 0 } h2 { margin: 1.4em 0 .4em } p { color: var(--soft); margin: .3em 0 }
  table { border-collapse: collapse; width: 100% } td { padding: 3px 12px 3px 0; border-bottom: 1px solid var(--line) }
  td.count { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums } td.bar { width: 60% }
  .bar div { height: 12px; background: var(--bad) } .bar div div { background: var(--good) }
  .grid { display: grid; gap: 4px 28px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)) }
  figure { margin: 0 } figcaption { font-weight: 600; overflow-wrap: anywhere } svg { width: 100% }
  svg text { font-size: 11px; fill: var(--soft) } polyline { fill: none; stroke: var(--data); stroke-width: 1 }
  .truth { fill: var(--good); opacity: .25 } circle { fill: none; stroke: var(--bad); stroke-width: 2 }
  details { border-bottom: 1px solid var(--line); padding: 4px 0 } summary b { color: var(--bad) }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4em 0 .4em 1em }`;

const CONTROL_MEANINGS: Record<Control, string> = {
  "raw-log": "Raw rows as the fragment: routed to",
  "timestamp-only": "A question with only a time: routed to the finding",
  "wrong-mask": "Under another finding's mask: right",
  colocated: "The top blocks in one cache: right",
};

/** What each control counted, and the count. */
export function describeControls(controls: ReplayResult["controls"]): [meaning: string, score: string][] {
  return Object.entries(controls).flatMap(([control, { hits, total, other }]): [string, string][] => {
    const own: [string, string] = [CONTROL_MEANINGS[control as Control], `${hits} of ${total}`];
    return other === undefined
      ? [own]
      : [own, ["Under another finding's mask: that one's answer", `${other} of ${total}`]];
  });
}

function plot({ name, points, truths, findings }: PlottedSeries): string {
  const values = points.map(([, value]) => value);
  const [first, last, low, high] = [
    points[0]?.[0] ?? 0,
    points.at(-1)?.[0] ?? 0,
    Math.min(...values),
    Math.max(...values),
  ];
  const share = (value: number, from: number, to: number): number =>
    to > from ? Math.min(1, Math.max(0, (value - from) / (to - from))) : 0.5;
  const x = (time: number): number => Math.round(10 * (LEFT + share(time, first, last) * (WIDTH - LEFT - RIGHT))) / 10;
  const y = (value: number): number =>
    Math.round(10 * (HEIGHT - BOTTOM - share(value, low, high) * (HEIGHT - TOP - BOTTOM))) / 10;
  const label = (left: number, top: number, anchor: string, text: string | number): string =>
    `<text x="${left}" y="${top}" text-anchor="${anchor}">${text}</text>`;
  const marks = [
    ...truths.map(
      ({ from, to }) =>
        `<rect class="truth" x="${x(from) - 3}" y="0" width="${x(to) - x(from) + 6}" height="${HEIGHT - BOTTOM + 6}"/>`,
    ),
    `<polyline points="${points.map(([time, value]) => `${x(time)},${y(value)}`).join(" ")}"/>`,
    ...findings.map(
      ({ time, value, kind }) =>
        `<circle cx="${x(Date.parse(time))}" cy="${y(value)}" r="5"><title>${kind}, ${value} at ${time}</title></circle>`,
    ),
    ...[high, low].map((value) => label(LEFT - 8, y(value) + 4, "end", Number(value.toPrecision(4)))),
    label(LEFT, HEIGHT - 3, "start", clockOf(first)),
    label(WIDTH - RIGHT, HEIGHT - 3, "end", clockOf(last)),
  ];
  return `<figure><figcaption>${escape(name)}</figcaption><svg role="img" aria-label="${escape(name)}" viewBox="0 0 ${WIDTH} ${HEIGHT}">${marks.join("")}</svg></figure>`;
}

function describeMiss({ miss, question, anomaly, contamination, expected, answer, trace }: Trial): string {
  const short = (ids: string[]): string => ids.map((id) => id.slice(0, 12)).join(", ") || "nothing";
  const lines = [
    `The anomaly from ${anomaly}, among ${contamination} unrelated fragments`,
    expected === null ? "No finding lies in its window, or none with its value" : `Expected: ${expected}`,
    ...(miss === "convergence" ? ["The finding, or its block, never reached the reader"] : []),
    ...(trace
      ? [
          `Routed to: ${short(trace.routed)}`,
          ...trace.reads.map(({ mask, text }) => `Under the mask of ${short(mask)}: ${text}`),
          `Answer: ${answer ?? trace.reason}`,
        ]
      : []),
  ];
  return `<details><summary><b>${miss}</b> ${escape(question)}</summary><pre>${escape(lines.join("\n"))}</pre></details>`;
}

export function renderReport({ seed, model, stages, falseFindings, controls, trials, series }: ReplayResult): string {
  const misses = trials.filter(({ miss }) => miss);
  const stageRows = Object.entries(stages).map(([stage, { passed, total }]) => {
    const bar = `<div><div style="width:${total > 0 ? (100 * passed) / total : 100}%"></div></div>`;
    return `<tr><td>${stage}</td><td class="count">${passed} of ${total}</td><td class="bar">${bar}</td></tr>`;
  });
  const controlRows = describeControls(controls).map(
    ([meaning, score]) => `<tr><td>${meaning}</td><td class="count">${score}</td></tr>`,
  );
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>masread replay</title><style>${STYLE}</style>
<h1>masread replay</h1>
<p>${escape(model)}, seed ${seed}: ${stages.answer.passed} of ${stages.answer.total} answers are right. Findings outside every true window: ${falseFindings}.</p>
<div class="grid"><section><h2>What survives each stage</h2><table>${stageRows.join("")}</table></section>
${controlRows.length > 0 ? `<section><h2>Controls</h2><table>${controlRows.join("")}</table></section>` : ""}</div>
<h2>Series</h2><p>Bands are the true anomalies, and rings the writers' findings. Times are in UTC.</p>
<div class="grid">${series.map(plot).join("\n")}</div>
<h2>Misses</h2>${misses.map(describeMiss).join("\n") || "<p>None.</p>"}
</html>
`;
}
