/** One question under way, as the lines of its reply build it up. */
import type { AskResult, ReadMode, Step, Trace } from "../../../../memory/index.ts";
import type { Unread } from "../../../mcp/index.ts";
import type { AskLine } from "../../api.ts";
import { linesOf } from "../client.ts";

/** Someone who watches can stop it, and needs no deadline that is meant for agents. */
const PATIENCE_MS = 30 * 60_000;

export interface Inquiry {
  question: string;
  routing?: Trace["routing"];
  steps: Step[];
  /** What the read that is under way has said so far. */
  text?: string;
  result?: AskResult | Unread;
  error?: string;
  stopped?: boolean;
}

export const isRunning = (inquiry?: Inquiry): boolean =>
  inquiry !== undefined && !inquiry.result && !inquiry.error && !inquiry.stopped;

function withLine(inquiry: Inquiry, line: AskLine): Inquiry {
  if ("step" in line) return { ...inquiry, steps: [...inquiry.steps, line.step], text: undefined };
  if (!("result" in line && "trace" in line.result)) return { ...inquiry, ...line };
  const { routing, steps } = line.result.trace;
  return { ...inquiry, ...line, routing, steps };
}

export async function inquire(
  question: string,
  read: ReadMode,
  signal: AbortSignal,
  show: (inquiry: Inquiry) => void,
): Promise<Inquiry> {
  let inquiry: Inquiry = { question, steps: [] };
  show(inquiry);
  try {
    for await (const line of linesOf<AskLine>("ask", { question, read, deadlineMs: PATIENCE_MS }, signal))
      show((inquiry = withLine(inquiry, line)));
    if (!inquiry.result) throw new Error("The server stopped before the answer.");
  } catch (error) {
    show({ ...inquiry, ...(signal.aborted ? { stopped: true } : { error: (error as Error).message }) });
  }
  return inquiry;
}

export interface Stop {
  id: string;
  /** Counted from 1. */
  place: number;
  routed?: Trace["routing"]["notes"][number];
  /** The uses of the model under its mask. */
  steps: Step[];
  isSource: boolean;
}

/** More than this would not fit side by side. A list has up to 20 sources, and findings can route by the hundred. */
const MOST_DRAWN = 8;

/**
 * The notes on the walk, in the order of the route: all that were used, and others while the graph has room. `drawn`
 * are those of the graph, where sources come first, and `more` counts the notes that are left out altogether.
 */
export function stopsOf({ routing, steps, result }: Inquiry): { stops: Stop[]; drawn: Stop[]; more: number } {
  const sources = (result?.sources ?? []).filter(({ at }) => at !== null).map(({ id }) => id);
  const used = new Set([...sources, ...steps.flatMap(({ mask }) => mask)]);
  const all = [...new Set([...(routing?.notes.map(({ id }) => id) ?? []), ...used])];
  const first = new Set([...new Set([...used, ...all])].slice(0, MOST_DRAWN));
  const stops = all
    .filter((id) => used.has(id) || first.has(id))
    .map((id, i) => ({
      id,
      place: i + 1,
      routed: routing?.notes.find((note) => note.id === id),
      steps: steps.filter(({ mask }) => mask.includes(id)),
      isSource: sources.includes(id),
    }));
  return { stops, drawn: stops.filter(({ id }) => first.has(id)), more: all.length - stops.length };
}
