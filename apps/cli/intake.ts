/** How what came from another replica is shown, by whichever way it came. */
import prettyBytes from "pretty-bytes";
import type { Carried, Intake, MergeResult, Moved, SyncReport } from "../../memory/index.ts";
import { EXIT, plural } from "./output.ts";
import { shortId } from "./views.ts";

const ITEMS_SHOWN = 5;

function amountOf({ fragments, blocks, bytes }: Moved): string {
  return fragments + blocks === 0
    ? "nothing"
    : `${plural(fragments, "fragment")} and ${plural(blocks, "block")} (${prettyBytes(bytes)})`;
}

/** One line for each reason, with the first few things that it applies to. */
function byReason(heading: string, items: { what: string; reason: string }[]): string[] {
  return [...new Set(items.map(({ reason }) => reason))].map((reason) => {
    const names = items.filter((item) => item.reason === reason).map(({ what }) => what);
    const more = names.length > ITEMS_SHOWN ? ` and ${names.length - ITEMS_SHOWN} more` : "";
    return `${heading}: ${names.slice(0, ITEMS_SHOWN).join(", ")}${more}. ${reason}`;
  });
}

export function renderIntake({ received, refused, conflicts, digest }: Intake, sent?: Moved): string[] {
  return [
    `${sent ? `Sent ${amountOf(sent)}; received` : "Received"} ${amountOf(received)}. Digest ${shortId(digest)}.`,
    ...conflicts.map(
      (id) => `Conflict: ${shortId(id)} and another note replace the same one. See \`masread show ${shortId(id)}\`.`,
    ),
    ...byReason(
      "Refused",
      refused.map(({ what, id, by, reason }) => ({ what: `${what} ${shortId(id)} (by the ${by})`, reason })),
    ),
  ];
}

/** Whatever was refused makes the command fail, although all the rest has moved. */
export function failIfRefused(result: Intake | MergeResult | null): void {
  if (result && "refused" in result && result.refused.length > 0) process.exitCode = EXIT.failed;
}

export function renderSync(report: SyncReport): string[] {
  return [
    ...renderIntake(report, report.sent),
    ...(report.unsent > 0 ? [`Unsent: ${plural(report.unsent, "fragment")}.`] : []),
  ];
}

export function renderCarried({ notes, streams, leftBehind }: Carried): string[] {
  return [
    `Carried over ${plural(notes, "new note")} and ${plural(streams, "stream")}.`,
    ...byReason("Left behind", leftBehind),
  ];
}
