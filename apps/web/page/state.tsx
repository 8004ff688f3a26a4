import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { HistoryResult, Values } from "../../../memory/index.ts";
import { Chart } from "./chart.tsx";
import { plural } from "./format.ts";
import { useCall } from "./live.ts";
import { Card, Empty, Heading, Pager, Table, Time, When } from "./parts.tsx";

const PAGE = 15;
const MOST_POINTS = 2000;

function Course({ steps }: HistoryResult): VNode | null {
  const points = steps
    .flatMap(({ value }, i) => (typeof value === "number" ? [{ step: i + 1, value }] : []))
    .slice(-MOST_POINTS);
  const plot = (width: number): Plot.PlotOptions => ({
    height: 180,
    marginLeft: 48,
    marginBottom: 38,
    x: { label: "Step", ticks: Math.min(points.length - 1, width / 80), tickFormat: "d", inset: 8 },
    y: { label: null, grid: true, nice: true, ticks: 4, tickSize: 0 },
    marks: [
      Plot.line(points, { x: "step", y: "value", curve: "step-after", stroke: "var(--accent)", strokeWidth: 2 }),
      Plot.dot(points.length <= 60 ? points : [], { x: "step", y: "value", fill: "var(--accent)" }),
    ],
  });
  return points.length > 1 ? <Chart label="The value after each step" plot={plot} /> : null;
}

function History({ name }: { name: string }): VNode {
  const [offset, setOffset] = useState(0);
  const rowOf = (step: HistoryResult["steps"][number]): (VNode | string | null)[] => {
    const trouble = step.failed ?? (step.repeatOf ? "A repeat" : step.lostTo && "Overwritten unseen");
    const change = (
      <>
        <code>{step.assignment}</code> {trouble && <span class="chip warn">{trouble}</span>}
      </>
    );
    return [change, String(step.value ?? ""), step.writer, <Time at={step.at} />];
  };
  return (
    <When loaded={useCall<"state", HistoryResult>("state", { action: "history", name })}>
      {(history) => {
        const { steps } = history;
        const page = steps.toReversed().slice(offset, offset + PAGE);
        return (
          <Card title={`History of ${name}`} aside={plural(steps.length, "step")}>
            <Course {...history} />
            <Table label="Steps, newest first" head={["Change", "#Value", "Writer", "Time"]} rows={page.map(rowOf)} />
            <Pager offset={offset} size={PAGE} total={steps.length} onMove={setOffset} />
          </Card>
        );
      }}
    </When>
  );
}

function Variables({ values }: Values): VNode {
  const all = Object.entries(values);
  const [offset, setOffset] = useState(0);
  const [chosen, setChosen] = useState(all[0]![0]);
  const rows = all.slice(offset, offset + PAGE).map(([name, value]) => [
    <button class="link" aria-current={name === chosen} onClick={() => setChosen(name)}>
      {name}
    </button>,
    <span class="value">{String(value)}</span>,
  ]);
  return (
    <div class="columns lopsided">
      <Card title="Values" aside={plural(all.length, "variable")}>
        <Table label="Variables" head={["Variable", "#Value"]} rows={rows} />
        <Pager offset={offset} size={PAGE} total={all.length} onMove={setOffset} />
      </Card>
      <History key={chosen} name={chosen} />
    </div>
  );
}

export function State(): VNode {
  return (
    <>
      <Heading title="State">Values that change, in one order on all replicas.</Heading>
      <When loaded={useCall<"state", Values>("state", {})}>
        {({ values }) =>
          Object.keys(values).length > 0 ? (
            <Variables values={values} />
          ) : (
            <Empty title="No values yet">
              Set one with <code>masread state set stock 40</code>, or let an agent use its <code>state</code> tool.
            </Empty>
          )
        }
      </When>
    </>
  );
}
