/** One note in full, with its history and what can be done to it. Any view can open it. */
import { createContext } from "preact";
import type { ComponentChildren, VNode } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import prettyBytes from "pretty-bytes";
import type { ShowResult } from "../../../../memory/index.ts";
import { call } from "../client.ts";
import { capitalised } from "../format.ts";
import { useAction, useCall, useStatus } from "../live.ts";
import { Dialog, Problem, When } from "../parts.tsx";
import { NoteForm } from "./form.tsx";
import { Byline, NoteText } from "./note.tsx";

const Opening = createContext<(id: string) => void>(() => {});

export const useOpenNote = (): ((id: string) => void) => useContext(Opening);

function Forgetting({ id, onDone, onCancel }: { id: string; onDone: () => void; onCancel: () => void }): VNode {
  const { error, act } = useAction();
  const purge = useRef<HTMLInputElement>(null);
  useEffect(() => purge.current!.focus(), []);
  const forget = (): void => act(() => call("forget", { id, purge: purge.current!.checked }).then(onDone));
  return (
    <div class="stack">
      <p>It will be out of every search and answer, for everyone who shares this store.</p>
      <label class="check">
        <input type="checkbox" ref={purge} /> Also erase its text from the disk. This cannot be undone.
      </label>
      <Problem>{error}</Problem>
      <div class="actions">
        <button class="danger" onClick={forget}>
          Forget this note
        </button>
        <button onClick={onCancel}>Cancel</button>
      </div>
    </div>
  );
}

function History({ versions, id }: { versions: ShowResult[]; id: string }): VNode {
  const open = useOpenNote();
  return (
    <section aria-label="History">
      <h3>History</h3>
      <ol class="timeline">
        {versions.toReversed().map((version) => (
          <li class={version.state}>
            <button class="row" aria-current={version.id === id} onClick={() => open(version.id)}>
              <NoteText note={version} />
              <span class="byline">
                <span class={`chip ${version.state === "live" ? "good" : ""}`}>{capitalised(version.state)}</span>
                <Byline note={version} />
              </span>
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Details({ note, onClose }: { note: ShowResult; onClose: () => void }): VNode {
  const [doing, setDoing] = useState<"replace" | "forget">();
  const open = useOpenNote();
  const { readOnly } = useStatus();
  const { id, state, blocks, conflicts } = note;
  const cancel = (): void => setDoing(undefined);
  const saved = (next: string): void => (next === id ? cancel() : open(next));
  const ofWhole = note.line !== null && note.file === null && (
    <p class="notice">This is one passage of a longer text. To replace or forget it retires all of that text.</p>
  );
  if (doing === "replace") {
    return (
      <>
        {ofWhole}
        <NoteForm old={note} onSaved={saved} onCancel={cancel} />
      </>
    );
  }
  return (
    <>
      <div class="whole">
        <NoteText note={note} />
        <Byline note={note} />
      </div>
      {doing && ofWhole}
      {conflicts.length > 0 && (
        <p class="notice">
          Several notes replaced the same one. Forget the wrong one, or replace them all with a new one.
        </p>
      )}
      <dl class="facts">
        <dt>State</dt>
        <dd>{capitalised(state)}</dd>
        <dt>Id</dt>
        <dd>
          <code>{id}</code>
        </dd>
        <dt>Block</dt>
        <dd>{blocks.map(({ bytes }) => prettyBytes(bytes)).join(", ") || "None on this machine"}</dd>
      </dl>
      {doing === "forget" ? (
        <Forgetting id={id} onDone={onClose} onCancel={cancel} />
      ) : (
        !readOnly && (
          <div class="actions">
            {state === "live" && <button onClick={() => setDoing("replace")}>Replace</button>}
            {state !== "purged" && <button onClick={() => setDoing("forget")}>Forget</button>}
          </div>
        )
      )}
    </>
  );
}

function NoteDialog({ id, onClose }: { id: string; onClose: () => void }): VNode {
  return (
    <Dialog title="Note" onClose={onClose}>
      <When loaded={useCall("history", { id })}>
        {({ versions }) => {
          const note = versions.find((version) => version.id === id);
          return (
            <div class="stack">
              {note && <Details key={id} note={note} onClose={onClose} />}
              {versions.length > 1 && <History versions={versions} id={id} />}
            </div>
          );
        }}
      </When>
    </Dialog>
  );
}

export function NoteDialogs({ children }: { children: ComponentChildren }): VNode {
  const [id, setId] = useState<string>();
  return (
    <Opening.Provider value={setId}>
      {children}
      {id && <NoteDialog id={id} onClose={() => setId(undefined)} />}
    </Opening.Provider>
  );
}
