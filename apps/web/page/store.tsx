import * as Plot from "@observablehq/plot";
import type { VNode } from "preact";
import prettyBytes from "pretty-bytes";
import type { DeskStatus } from "../../mcp/index.ts";
import { Chart } from "./chart.tsx";
import { number, percent, plural } from "./format.ts";
import { useStatus } from "./live.ts";
import { Card, Heading, Problem } from "./parts.tsx";

const MODEL_STATES = {
  absent: "Not on this machine",
  unloaded: "Loads at the next question",
  loading: "Loading",
  loaded: "Loaded",
};

function Facts({ of }: { of: Record<string, VNode | string | false | undefined> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value);
  return <dl class="facts">{known.flatMap(([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>;
}

function Model({ model, activity, deferred, latentOnly, meaning }: DeskStatus): VNode {
  const { download, encoding, encodingError } = activity;
  const fetching = download && "task" in download ? download : undefined;
  const state = fetching
    ? `${fetching.task} ${fetching.total ? percent(fetching.done / fetching.total) : ""}`
    : MODEL_STATES[activity.model];
  return (
    <Card title="Model" aside={<span class={`dot ${activity.model === "loaded" ? "good" : ""}`}>{state}</span>}>
      <Facts
        of={{
          Name: model,
          Keeps: latentOnly ? "Blocks only, no text" : "Text and blocks",
          "Routes by": meaning ? "Words and meaning" : "Words",
          "Being encoded": encoding > 0 && plural(encoding, "note"),
          "Not encoded": deferred !== undefined && plural(deferred, "note"),
        }}
      />
      <Problem>{download && "error" in download ? download.error : encodingError}</Problem>
    </Card>
  );
}

function Sync({ relay, unsent, digest }: DeskStatus): VNode {
  const behind = Boolean(unsent) && !relay?.readOnly;
  const [tone, state] = !relay
    ? ["", "This machine only"]
    : relay.error
      ? ["bad", "Out of touch"]
      : ["good", behind ? "Sending" : "Connected"];
  return (
    <Card title="Sync" aside={<span class={`dot ${tone}`}>{state}</span>}>
      <Facts
        of={{
          Relay: relay ? `${relay.url}${relay.readOnly ? " (read-only)" : ""}` : "None",
          Unsent: relay !== null && unsent !== undefined && plural(unsent, "fragment"),
          Digest: digest && <code title={digest}>{digest.slice(0, 16)}</code>,
        }}
      />
      <Problem>{relay?.error}</Problem>
    </Card>
  );
}

function Disk({ disk, path }: DeskStatus): VNode {
  const { blocks, budget, database } = disk!;
  const plot = (width: number): Plot.PlotOptions => ({
    height: 52,
    marginTop: 2,
    marginLeft: 12,
    marginRight: 18,
    x: {
      domain: [0, Math.max(1, budget, blocks)],
      ticks: width / 140,
      tickFormat: (bytes: number) => prettyBytes(bytes),
    },
    y: { axis: null },
    marks: [
      Plot.barX([budget], { fill: "var(--line)", r: 4 }),
      Plot.barX([blocks], { fill: "var(--accent)", insetRight: blocks > 0 ? -3 : 0, r: 2 }),
    ],
  });
  return (
    <Card title="Disk" aside={`${prettyBytes(blocks + database)} in all`}>
      <Chart label="What the blocks take of their budget" plot={plot} />
      <Facts
        of={{
          Blocks: `${prettyBytes(blocks)} of a budget of ${prettyBytes(budget)}`,
          Database: prettyBytes(database),
          Folder: <code>{path}</code>,
        }}
      />
    </Card>
  );
}

export function Store(): VNode {
  const status = useStatus();
  const { notes, blocks, fragments, streams, variables } = status;
  const counts = { Notes: notes, Blocks: blocks, Fragments: fragments, Streams: streams?.length, Variables: variables };
  return (
    <>
      <Heading title="Store">What this replica holds, and how it is doing.</Heading>
      <dl class="tiles">
        {Object.entries(counts).map(
          ([name, count]) =>
            count !== undefined && (
              <div class="card">
                <dt>{name}</dt>
                <dd>{number(count)}</dd>
              </div>
            ),
        )}
      </dl>
      <div class="columns">
        <Model {...status} />
        <Sync {...status} />
      </div>
      {status.disk && <Disk {...status} />}
    </>
  );
}
