import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useStatus } from "../live.ts";
import { NoteList } from "../notes/list.tsx";
import { Empty } from "../parts.tsx";
import { Answer } from "./answer.tsx";
import { inquire, isRunning } from "./inquiry.ts";
import type { Inquiry } from "./inquiry.ts";
import { Walk } from "./walk.tsx";

function Welcome(): VNode {
  return useStatus().notes === 0 ? (
    <Empty title="Nothing is stored yet">
      Add something under <a href="#notes">Notes</a>, or connect an agent with <code>masread mcp</code>.
    </Empty>
  ) : (
    <Empty title="See why an answer comes out">
      A question is routed to a few notes, and the model reads each under its own mask. The walk and every reading
      appear here.
    </Empty>
  );
}

export function Ask(): VNode {
  const [masked, setMasked] = useState<Inquiry>();
  const [colocated, setColocated] = useState<Inquiry>();
  const [comparing, setComparing] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  const tick = useRef<HTMLInputElement>(null);
  const current = useRef(new AbortController());

  /** What an earlier question still has to say goes unheard. */
  const run = (question: string, read: "masked" | "colocated"): Promise<Inquiry> => {
    const own = current.current;
    const show = read === "masked" ? setMasked : setColocated;
    return inquire(question, read, own.signal, (inquiry) => own === current.current && show(inquiry));
  };
  const ask = async (): Promise<void> => {
    current.current.abort();
    current.current = new AbortController();
    setColocated(undefined);
    const { question, result } = await run(box.current!.value, "masked");
    if (result && tick.current!.checked) await run(question, "colocated");
  };
  const compare = (wanted: boolean): void => {
    setComparing(wanted);
    if (wanted && masked?.result && !colocated) void run(masked.question, "colocated");
  };

  return (
    <>
      <h1 class="unseen">Ask</h1>
      <form
        class="asking"
        onSubmit={(event) => {
          event.preventDefault();
          void ask();
        }}
      >
        <input ref={box} aria-label="Question" placeholder="Ask the memory a question" dir="auto" required autofocus />
        <button class="primary">Ask</button>
        <label class="check">
          <input type="checkbox" ref={tick} onChange={(event) => compare(event.currentTarget.checked)} />
          Compare with the colocated read
        </label>
        {[masked, colocated].some(isRunning) && (
          <button type="button" class="quiet" onClick={() => current.current.abort()}>
            Stop
          </button>
        )}
      </form>
      {!masked && <Welcome />}
      {masked && (
        <>
          <div class="columns">
            <Answer title="Answer" about="Each note is read alone, under its own mask." inquiry={masked} />
            {comparing && (colocated || isRunning(masked)) && (
              <Answer title="Colocated read" about="The control: all routed notes in one cache." inquiry={colocated} />
            )}
          </div>
          {masked.result && "unread" in masked.result ? (
            <NoteList notes={masked.result.notes} />
          ) : (
            <Walk inquiry={masked} />
          )}
        </>
      )}
    </>
  );
}
