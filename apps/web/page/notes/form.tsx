import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { NoteView } from "../../../../memory/index.ts";
import { call } from "../client.ts";
import { useAction, useStatus } from "../live.ts";
import { Problem } from "../parts.tsx";

interface Editing {
  /** The note to replace. Those that it is in conflict with are replaced too. */
  old?: NoteView;
  onSaved: (id: string) => void;
  onCancel: () => void;
}

export function NoteForm({ old, onSaved, onCancel }: Editing): VNode {
  const { busy, error, act } = useAction();
  const pinned = useStatus().scope !== null;
  const first = useRef<HTMLTextAreaElement>(null);
  useEffect(() => first.current!.focus(), []);
  const save = (form: FormData): void =>
    act(async () => {
      const field = (name: string): string | undefined => (form.get(name) as string | null)?.trim() || undefined;
      const note = { text: field("text") ?? "", subject: field("subject"), scope: field("scope") };
      const { ids } = await call("remember", {
        ...note,
        ref: old?.ref ?? undefined,
        replaces: old && [old.id, ...old.conflicts],
      });
      onSaved(ids[0]!);
    });
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save(new FormData(event.currentTarget));
      }}
    >
      <label>
        Text <textarea ref={first} name="text" rows={4} dir="auto" required defaultValue={old?.text ?? ""} />
      </label>
      <div class="fields">
        <label>
          Subject <input name="subject" placeholder="What it is about" defaultValue={old?.subject ?? ""} />
        </label>
        {!pinned && (
          <label>
            Scope <input name="scope" placeholder="A project or team" defaultValue={old?.scope ?? ""} />
          </label>
        )}
      </div>
      <Problem>{error}</Problem>
      <div class="actions">
        <button class="primary" aria-disabled={busy}>
          {old ? "Save the replacement" : "Save"}
        </button>
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
