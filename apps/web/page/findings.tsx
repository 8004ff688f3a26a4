import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { StoredFinding } from "../../../memory/index.ts";
import { Chart, namesAxis } from "./chart.tsx";
import { capitalised, number, plural } from "./format.ts";
import { useCall } from "./live.ts";
import { useOpenNote } from "./notes/details.tsx";
import { Card, Empty, Heading, Pager, Table, Time, When } from "./parts.tsx";

const PAGE = 50;
const HOUR_MS = 3_600_000;

function Timeline({ findings }: { findings: StoredFinding[] }): VNode {
  const points = findings.map(({ subject, at, value, usual }) => ({
    series: subject ?? "",
    time: new Date(at!),
    side: value === null || usual === null ? "circle" : value >= usual ? "up" : "down",
  }));
  const names = [...new Set(points.map(({ series }) => series))].sort();
  const times = points.map(({ time }) => time.valueOf());
  const plot = (width: number): Plot.PlotOptions => {
    const { marginLeft, axis } = namesAxis(names, width);
    const domain = [Math.min(...times) - HOUR_MS, Math.max(...times) + HOUR_MS];
    const mark = (side: string, options: Plot.DotOptions): Plot.Dot =>
      Plot.dot(
        points.filter((point) => point.side === side),
        { x: "time", y: "series", r: 6, ...options },
      );
    return {
      height: 36 * names.length + 48,
      marginLeft,
      marginBottom: 40,
      x: { type: "time", domain, label: null, inset: 16, ticks: width / 130 },
      y: { domain: names, grid: true },
      marks: [
        axis,
        mark("up", { symbol: "triangle", fill: "var(--warn)" }),
        mark("down", { symbol: "triangle", rotate: 180, fill: "var(--accent)" }),
        mark("circle", { fill: "var(--muted)" }),
      ],
    };
  };
  return <Chart label="Findings over time, by series" plot={plot} />;
}

export function Findings(): VNode {
  const [offset, setOffset] = useState(0);
  const open = useOpenNote();
  const rowOf = ({ id, subject, kind, value, usual, at, writer }: StoredFinding): (VNode | string | null)[] => [
    <button class="link" onClick={() => open(id)}>
      {subject}
    </button>,
    capitalised(kind),
    ...[value, usual].map((figure) => (figure === null ? null : number(figure))),
    <Time at={at} />,
    writer,
  ];
  const head = ["Series", "Kind", "#Peak", "#Usual", "Time", "Writer"];
  return (
    <>
      <Heading title="Findings">Anomalies that were found in time series.</Heading>
      <When loaded={useCall("findings", { limit: PAGE, offset })}>
        {({ findings, total }) =>
          total > 0 ? (
            <>
              <Card title="Over time" aside="▲ above the usual level, ▼ below">
                {findings.length > 0 && <Timeline findings={findings} />}
              </Card>
              <Card title="Newest first" aside={plural(total, "finding")}>
                <Table label="Findings" head={head} rows={findings.map(rowOf)} />
              </Card>
              <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
            </>
          ) : (
            <Empty title="No findings yet">
              Look for anomalies with <code>masread sense metrics.csv</code>.
            </Empty>
          )
        }
      </When>
    </>
  );
}
