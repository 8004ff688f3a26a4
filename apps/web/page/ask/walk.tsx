/** Why an answer came out: the graph, and beside it what the model said under each note's mask. */
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ShowResult, Step } from "../../../../memory/index.ts";
import { call } from "../client.ts";
import { duration, percent, plural, shortId } from "../format.ts";
import { useStatus } from "../live.ts";
import { useOpenNote } from "../notes/details.tsx";
import { Byline, NoteText } from "../notes/note.tsx";
import { Card } from "../parts.tsx";
import { Graph } from "./graph.tsx";
import { isRunning, stopsOf } from "./inquiry.ts";
import type { Inquiry, Stop } from "./inquiry.ts";

const STAGES: Record<Step["stage"], string> = {
  read: "Masked read",
  restate: "Restated",
  compose: "Composed",
  combine: "Combined",
};

function useNotes(ids: string[]): Map<string, ShowResult> {
  const [notes, setNotes] = useState(new Map<string, ShowResult>());
  useEffect(() => {
    const stale = new AbortController();
    void Promise.allSettled(ids.map((id) => call("show", { id }, stale.signal))).then((outcomes) => {
      const found = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
      if (!stale.signal.aborted) setNotes(new Map(found.map((note) => [note.id, note])));
    });
    return () => stale.abort();
  }, [ids.join(), useStatus()]);
  return notes;
}

function costOf({ stage, confidence, evaluatedTokens, ms }: Step): string {
  if (confidence === undefined) return stage === "combine" ? "by code, from the readings" : "from the cache";
  return `${percent(confidence)} sure · ${plural(evaluatedTokens, "token")} · ${duration(ms)}`;
}

function Reading({ step }: { step: Step }): VNode {
  const { stage, question, given, text, rejected } = step;
  return (
    <div class={`reading ${rejected ? "rejected" : ""}`}>
      <p class="byline">
        <b>{STAGES[stage]}</b> <span>{costOf(step)}</span>
      </p>
      {given && stage !== "combine" && (
        <p class="given" dir="auto">
          {given}
        </p>
      )}
      {question && (
        <p class="given" dir="auto">
          Asked: {question}
        </p>
      )}
      <p class="quote" dir="auto">
        {text || "(nothing)"}
      </p>
      {rejected && <p class="small muted">Not taken: {rejected}.</p>}
    </div>
  );
}

function Fragment({ stop, note, running }: { stop: Stop; note?: ShowResult; running: boolean }): VNode {
  const { id, place, routed, steps, isSource } = stop;
  const open = useOpenNote();
  return (
    <li class={`fragment ${isSource ? "source" : ""}`} id={`fragment-${id}`} tabIndex={-1}>
      <b class="place">{place}</b>
      <div>
        <button class="row" onClick={() => open(id)}>
          {note ? <NoteText note={note} /> : <code>{shortId(id)}</code>}
          <span class="byline">
            {isSource && <span class="chip good">Source</span>}
            {steps.length === 0 && !running && <span class="chip">Not read</span>}
            {note && <Byline note={note} />}
            {routed && (
              <span title={`It holds: ${routed.matched.join(", ") || "none of the words"}`}>
                score {routed.score.toFixed(2)}
                {routed.similarity !== undefined && ` · similarity ${routed.similarity.toFixed(2)}`}
              </span>
            )}
          </span>
        </button>
        {steps.map((step) => (
          <Reading step={step} />
        ))}
      </div>
    </li>
  );
}

export function Walk({ inquiry }: { inquiry: Inquiry }): VNode | null {
  const { stops, drawn, more } = stopsOf(inquiry);
  const notes = useNotes(stops.map(({ id }) => id));
  const unmasked = inquiry.steps.filter(({ mask }) => mask.length === 0);
  const workedOut = (inquiry.result?.sources ?? []).filter(({ at }) => at === null);
  if (stops.length + unmasked.length + workedOut.length === 0) return null;
  const titleOf = (id: string): string => notes.get(id)?.text?.slice(0, 80) ?? notes.get(id)?.subject ?? shortId(id);
  const total = stops.length + more;
  const pick = (id: string): void => document.getElementById(`fragment-${id}`)!.focus();
  return (
    <div class="walk">
      <Card
        title="The walk"
        aside={drawn.length < total ? `${drawn.length} of ${plural(total, "note")}` : plural(total, "note")}
      >
        <Graph inquiry={inquiry} stops={drawn} titleOf={titleOf} onPick={pick} />
        <p class="legend">
          <span class="source">Source</span> <span class="read">Read</span> <span class="unread">Not read</span>
        </p>
      </Card>
      <Card title="Readings" aside={more > 0 && `${plural(more, "more note")} not shown`}>
        <ol class="fragments">
          {stops.map((stop) => (
            <Fragment key={stop.id} stop={stop} note={notes.get(stop.id)} running={isRunning(inquiry)} />
          ))}
          {workedOut.map(({ ref, text }) => (
            <li class="fragment source">
              <b class="place">=</b>
              <p class="note-text">
                <strong>{ref} </strong>
                {text}
              </p>
            </li>
          ))}
          {unmasked.map((step) => (
            <li class="fragment">
              <b class="place">+</b>
              <Reading step={step} />
            </li>
          ))}
        </ol>
      </Card>
    </div>
  );
}
