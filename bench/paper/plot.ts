import { line, plot, dot, frame, text } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Trial } from "./run.ts";

function shareRight(trials: Trial[]): number {
  return (100 * trials.filter(({ missed }) => !missed).length) / trials.length;
}

const COLOURS = { masked: "#1f6fd0", restate: "#2a9d6f", colocated: "#d1495b" };

/** An SVG with a panel for each shape and model. */
export function plotTrials(trials: Trial[]): string {
  const keyOf = ({ model, shape, level, read }: Trial): string => [model, shape, level, read].join();
  const points = [...new Map(trials.map((trial) => [keyOf(trial), trial]))].map(([key, trial]) => ({
    ...trial,
    right: shareRight(trials.filter((other) => keyOf(other) === key)),
  }));
  const at = { fx: "shape", fy: "model", x: "level", y: "right" };
  const { shape, model } = trials[0]!;
  const legend = Object.keys(COLOURS).map((read, i) =>
    text([read], {
      fx: () => shape,
      fy: () => model,
      frameAnchor: "top-left",
      dx: 90 * i,
      dy: -42,
      fill: (name: string) => name,
      fontWeight: "bold",
    }),
  );
  const svg = plot({
    document: parseHTML("<html></html>").document,
    width: 900,
    height: 420,
    marginTop: 50,
    marginLeft: 55,
    marginRight: 100,
    marginBottom: 45,
    x: { type: "point", label: "Other fragments for each needed one" },
    y: {
      domain: [0, 100],
      inset: 10,
      grid: true,
      ticks: 4,
      label: "Right, %",
      labelAnchor: "center",
      labelArrow: false,
    },
    fx: { label: null, domain: [...new Set(trials.map((trial) => trial.shape))] },
    fy: { label: null },
    color: { domain: Object.keys(COLOURS), range: Object.values(COLOURS) },
    marks: [
      frame({ stroke: "#ccc" }),
      line(points, { ...at, stroke: "read" }),
      dot(points, { ...at, stroke: "read", r: 4, symbol: "read" }),
      ...legend,
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("style", "background: white; color: #222; font-size: 12px");
  return svg.outerHTML;
}
