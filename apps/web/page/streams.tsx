import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { CountResult, StreamsResult } from "../../../memory/index.ts";
import { Chart, namesAxis } from "./chart.tsx";
import { compact, number, percent, plural } from "./format.ts";
import { useCall } from "./live.ts";
import { Card, Dialog, Empty, Heading, Table, When } from "./parts.tsx";

const MOST_BARS = 30;

type Count = Omit<CountResult, "groups">;

const figure = ({ distinct, exact }: Count): string => `${exact ? "" : "≈ "}${number(distinct)}`;
const interval = ({ exact, low, high }: Count): string => (exact ? "Exact" : `${number(low)} to ${number(high)}`);

function Bars({ label, counts }: { label: string; counts: (Count & { name: string })[] }): VNode {
  const largest = counts.toSorted((a, b) => b.distinct - a.distinct).slice(0, MOST_BARS);
  const names = largest.map(({ name }) => name);
  const plot = (width: number): Plot.PlotOptions => {
    const { marginLeft, axis } = namesAxis(names, width);
    const estimates = largest.filter(({ exact }) => !exact);
    return {
      height: 36 * largest.length + 36,
      marginLeft,
      marginTop: 4,
      marginRight: 76,
      x: { label: null, grid: true, ticks: width / 120, tickFormat: compact, tickSize: 0 },
      y: { domain: names, padding: 0.35 },
      marks: [
        axis,
        Plot.barX(largest, { x: "distinct", y: "name", fill: "var(--accent)", r: 3 }),
        Plot.ruleY(estimates, { x1: "low", x2: "high", y: "name", stroke: "var(--text)", marker: "tick" }),
        Plot.text(largest, { x: "high", y: "name", text: figure, textAnchor: "start", dx: 8, fill: "var(--text)" }),
      ],
    };
  };
  return <Chart label={label} plot={plot} />;
}

function Overlaps({ streams, overlaps }: StreamsResult): VNode {
  const sizes = new Map(streams.map(({ name, count }) => [name, count?.distinct ?? 0]));
  const share = (row: string, column: string, both: number): { row: string; column: string; share: number } => ({
    row,
    column,
    share: Math.min(1, both / (sizes.get(row) || 1)),
  });
  const cells = overlaps.flatMap(({ first, second, intersection: both }) => [
    share(first, second, both),
    share(second, first, both),
  ]);
  const names = [...new Set(cells.map(({ row }) => row))];
  const plot = (width: number): Plot.PlotOptions => {
    const { marginLeft, axis } = namesAxis(names, width);
    const cell = (width - marginLeft) / names.length;
    const at = { x: "column", y: "row" };
    return {
      height: 40 * names.length + 30,
      marginLeft,
      marginTop: 4,
      marginRight: 0,
      x: { domain: names },
      y: { domain: names },
      marks: [
        axis,
        Plot.axisX({ label: null, tickSize: 0, lineWidth: cell / 13, textOverflow: "ellipsis" }),
        Plot.cell(cells, {
          ...at,
          fill: "var(--accent)",
          fillOpacity: (one: { share: number }) => 0.06 + 0.44 * one.share,
          r: 4,
        }),
        cell > 30 &&
          Plot.text(cells, { ...at, text: (one: { share: number }) => percent(one.share), fill: "var(--text)" }),
      ].filter((mark) => mark !== false),
    };
  };
  return <Chart label="The share of each stream that is in each other" plot={plot} />;
}

function Groups({ stream }: { stream: string }): VNode {
  return (
    <When loaded={useCall<"count", CountResult>("count", { streams: [stream], groups: true })}>
      {({ groups }) => {
        const counts = Object.entries(groups).map(([name, count]) => ({ name, ...count }));
        return (
          <div class="stack">
            <Bars label="Distinct identities by group" counts={counts} />
            {counts.length > MOST_BARS && (
              <p class="muted">
                The {MOST_BARS} largest of {plural(counts.length, "group")}.
              </p>
            )}
          </div>
        );
      }}
    </When>
  );
}

function Overview({ streams, overlaps }: StreamsResult): VNode {
  const [opened, setOpened] = useState<string>();
  const counts = streams.flatMap(({ name, count }) => (count ? [{ name, ...count }] : []));
  const rows = streams.map(({ name, definitions, groups, count }) => [
    <strong>{name}</strong>,
    count ? figure(count) : <span class="chip warn">Conflict</span>,
    count && interval(count),
    groups > 0 && (
      <button class="link" onClick={() => setOpened(name)}>
        {plural(groups, "group")}
      </button>
    ),
    <code>{definitions.join(" or ")}</code>,
  ]);
  const pairs = overlaps.map(({ first, second, intersection, union, jaccard, exact }) => [
    `${first} and ${second}`,
    ...[intersection, union].map((value) => `${exact ? "" : "≈ "}${number(value)}`),
    percent(jaccard),
  ]);
  return (
    <>
      <div class="columns">
        <Card title="Distinct identities">
          <Bars label="Distinct identities by stream" counts={counts} />
        </Card>
        {overlaps.length > 0 && (
          <Card title="Overlaps" aside="Share of the row that is in the column">
            <Overlaps streams={streams} overlaps={overlaps} />
          </Card>
        )}
      </div>
      <Card title="All streams">
        <Table label="Streams" head={["Stream", "#Distinct", "#95% interval", "Groups", "Counts"]} rows={rows} />
      </Card>
      {pairs.length > 0 && (
        <Card title="Pairs">
          <Table label="Pairs of streams" head={["Streams", "#In both", "#In either", "#Jaccard"]} rows={pairs} />
        </Card>
      )}
      {opened && (
        <Dialog title={`Groups of ${opened}`} onClose={() => setOpened(undefined)}>
          <Groups stream={opened} />
        </Dialog>
      )}
    </>
  );
}

export function Streams(): VNode {
  return (
    <>
      <Heading title="Streams">Distinct counts of logs, and how far they overlap.</Heading>
      <When loaded={useCall<"count", StreamsResult>("count", {})}>
        {(result) =>
          result.streams.length > 0 ? (
            <Overview {...result} />
          ) : (
            <Empty title="No streams yet">
              Count a log with <code>masread sketch access.log --stream visitors --id ip</code>.
            </Empty>
          )
        }
      </When>
    </>
  );
}
