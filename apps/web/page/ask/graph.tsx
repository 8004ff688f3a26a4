/** The walk as a graph, from the question down through the notes to the answer. */
import dagre from "@dagrejs/dagre";
import type { GraphLabel } from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useWidth } from "../parts.tsx";
import type { Inquiry, Stop } from "./inquiry.ts";

/** In pixels. A node that is narrower than `named` shows only its number, and its link no label. */
const NODE = { height: 58, widest: 200, narrowest: 44, gap: 14, named: 110 };
const RANK_GAP = 64;
const LETTER_WIDTH = 6.5;

interface Point {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}

interface Link {
  from: string;
  to: string;
  label?: string;
  /** It is on the way to the answer. */
  taken: boolean;
}

function linksOf(stops: Stop[], answered: boolean, combined: boolean): Link[] {
  const byId = new Map(stops.map((stop) => [stop.id, stop]));
  const into = stops.map(({ id, routed, isSource }): Link => {
    const from = routed?.via && byId.get(routed.via.from);
    return from
      ? { from: from.id, to: id, label: `shared ${routed.via!.link}`, taken: isSource && from.isSource }
      : { from: "question", to: id, label: routed && (routed.matched.join(", ") || "meaning"), taken: isSource };
  });
  // An answer that code combined comes from each source, and any other from the ends of the chains.
  const leadsOn = (id: string): boolean => !combined && into.some(({ from, taken }) => taken && from === id);
  const ends = stops.filter(({ id, isSource }) => isSource && !leadsOn(id));
  const last = answered && ends.length === 0 ? ["question"] : ends.map(({ id }) => id);
  return [...into, ...last.map((from) => ({ from, to: "answer", taken: true }))];
}

type Layout = InstanceType<typeof dagre.graphlib.Graph<GraphLabel & Size, Point & Size>>;

function layOut(stops: Stop[], links: Link[], nodeWidth: number, endWidth: number): Layout {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: NODE.gap, edgesep: 4, ranksep: RANK_GAP, marginy: 2 });
  for (const id of ["question", ...(links.some(({ to }) => to === "answer") ? ["answer"] : [])])
    graph.setNode(id, { width: endWidth, height: NODE.height });
  for (const { id } of stops) graph.setNode(id, { width: nodeWidth, height: NODE.height });
  for (const { from, to } of links) graph.setEdge(from, to, {});
  // So the notes stand in the order of their numbers.
  dagre.layout(graph, { disableOptimalOrderHeuristic: true });
  return graph;
}

/** With the widest nodes that fit. */
function fit(stops: Stop[], links: Link[], room: number): Layout {
  for (let nodeWidth = NODE.widest; ; nodeWidth -= 6) {
    const graph = layOut(stops, links, nodeWidth, Math.min(room, Math.max(150, nodeWidth + 40)));
    if (graph.graph().width <= room || nodeWidth <= NODE.narrowest) return graph;
  }
}

/** It straightens early, and breaks off where its label stands. */
function curve(from: Point, to: Point, labelled: boolean): string {
  const [bend, straight] = [from.y + 18, to.y - 24];
  return `M${from.x},${from.y} C${from.x},${bend} ${to.x},${bend} ${to.x},${straight} ${labelled ? "m0,17" : ""} V${to.y}`;
}

function clipped(label: string, width: number): string {
  const letters = Math.floor(width / LETTER_WIDTH);
  return label.length > letters ? `${label.slice(0, letters - 1).toWellFormed()}…` : label;
}

interface Drawing {
  inquiry: Inquiry;
  stops: Stop[];
  titleOf: (id: string) => string;
  onPick: (id: string) => void;
}

function Picture({ inquiry, stops, titleOf, onPick, room }: Drawing & { room: number }): VNode {
  const answer = inquiry.result?.answer ?? undefined;
  const combined = inquiry.steps.some(({ stage, text }) => stage === "combine" && text === answer);
  const links = linksOf(stops, answer !== undefined, combined);
  const graph = fit(stops, links, room);
  const { width, height } = graph.graph();
  const place = (id: string): Record<string, string> => {
    const node = graph.node(id);
    const [left, top] = [node.x - node.width / 2, node.y - node.height / 2];
    return { left: `${left}px`, top: `${top}px`, width: `${node.width}px`, height: `${node.height}px` };
  };
  return (
    <div class="graph" style={{ width: `${width}px`, height: `${height}px` }}>
      <svg width={width} height={height} aria-hidden="true">
        {links
          .toSorted((a, b) => Number(a.taken) - Number(b.taken))
          .map(({ from, to, label, taken }) => {
            const [upper, lower] = [graph.node(from), graph.node(to)];
            const start = { x: upper.x, y: upper.y + upper.height / 2 };
            const end = { x: lower.x, y: lower.y - lower.height / 2 };
            const labelled = label !== undefined && lower.width >= NODE.named;
            return (
              <g class={taken ? "link taken" : "link"}>
                <path d={curve(start, end, labelled)} />
                <circle cx={end.x} cy={end.y} r={3.5} />
                {labelled && (
                  <text x={end.x} y={end.y - 11}>
                    {clipped(label, lower.width)}
                  </text>
                )}
              </g>
            );
          })}
      </svg>
      <div class="node end" style={place("question")}>
        <span>{inquiry.question}</span>
      </div>
      {stops.map(({ id, place: number, steps, isSource }) => (
        <button
          class={`node ${isSource ? "source" : steps.length > 0 ? "read" : "unread"}`}
          style={place(id)}
          aria-label={`Note ${number}: ${titleOf(id)}`}
          onClick={() => onPick(id)}
        >
          <b class="place">{number}</b>
          {graph.node(id).width >= NODE.named && <span>{titleOf(id)}</span>}
        </button>
      ))}
      {answer !== undefined && (
        <div class="node end final" style={place("answer")}>
          <small>Answer</small>
          <span>{answer}</span>
        </div>
      )}
    </div>
  );
}

export function Graph(drawing: Drawing): VNode {
  const [box, room] = useWidth();
  return (
    <div ref={box} class="scrolls">
      {room > 0 && <Picture {...drawing} room={room} />}
    </div>
  );
}
