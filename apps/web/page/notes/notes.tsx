import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FilterOptions } from "../../../../memory/index.ts";
import { useCall, useStatus } from "../live.ts";
import { Dialog, Empty, Heading, Pager, When } from "../parts.tsx";
import { NoteForm } from "./form.tsx";
import { NoteList } from "./list.tsx";

const PAGE = 25;
const TYPING_MS = 200;

type Filter = Pick<FilterOptions, "writer" | "scope">;

function Found({ question, filter }: { question: string; filter: Filter }): VNode {
  return (
    <When loaded={useCall("recall", { question, k: PAGE, ...filter })}>
      {({ notes }) =>
        notes.length > 0 ? <NoteList notes={notes} /> : <Empty title="Nothing found">Try other words.</Empty>
      }
    </When>
  );
}

function Newest({ filter }: { filter: Filter }): VNode {
  const [offset, setOffset] = useState(0);
  return (
    <When loaded={useCall("list", { limit: PAGE, offset, ...filter })}>
      {({ notes, total }) =>
        total > 0 ? (
          <>
            <NoteList notes={notes} />
            <Pager offset={offset} size={PAGE} total={total} onMove={setOffset} />
          </>
        ) : filter.writer || filter.scope ? (
          <Empty title="No such notes">A writer or a scope must be given in full.</Empty>
        ) : (
          <Empty title="No notes yet">What you and your agents store appears here as it arrives.</Empty>
        )
      }
    </When>
  );
}

function Search({ label, onSettle }: { label: string; onSettle: (text: string | undefined) => void }): VNode {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSettle(text.trim() || undefined), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}

export function Notes(): VNode {
  const status = useStatus();
  const [question, setQuestion] = useState<string>();
  const [writer, setWriter] = useState<string>();
  const [scope, setScope] = useState<string>();
  const [adding, setAdding] = useState(false);
  const filter = { writer, scope };
  const close = (): void => setAdding(false);
  const add = !status.readOnly && (
    <button class="primary" onClick={() => setAdding(true)}>
      Add a note
    </button>
  );
  return (
    <>
      <Heading title="Notes" action={add}>
        {question ? "The best matches first." : "What was remembered, newest first."}
      </Heading>
      <div class="filters" role="search">
        <Search label="Search the notes" onSettle={setQuestion} />
        <Search label="Writer" onSettle={setWriter} />
        {status.scope === null && <Search label="Scope" onSettle={setScope} />}
      </div>
      {question ? (
        <Found question={question} filter={filter} />
      ) : (
        <Newest key={JSON.stringify(filter)} filter={filter} />
      )}
      {adding && (
        <Dialog title="Add a note" onClose={close}>
          <NoteForm onSaved={close} onCancel={close} />
        </Dialog>
      )}
    </>
  );
}
