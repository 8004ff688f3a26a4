import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useWidth } from "./parts.tsx";

/** A plot as wide as its place. The figures also stand in text nearby, so a screen reader gets only the label. */
export function Chart({ label, plot }: { label: string; plot: (width: number) => Plot.PlotOptions }): VNode {
  const [box, width] = useWidth();
  useLayoutEffect(() => {
    if (width > 0) box.current!.replaceChildren(Plot.plot({ width, style: "font: inherit", ...plot(width) }));
  }, [width, plot]);
  return <div class="chart" ref={box} role="img" aria-label={label} />;
}

/** A left axis of names, with room for the longest, up to a third of the width. */
export function namesAxis(names: string[], width: number): { marginLeft: number; axis: Plot.Markish } {
  const room = Math.min(width / 3, 7.5 * Math.max(4, ...names.map(({ length }) => length)));
  const axis = Plot.axisY({ label: null, tickSize: 0, lineWidth: room / 12, textOverflow: "ellipsis" });
  return { marginLeft: room + 14, axis };
}
