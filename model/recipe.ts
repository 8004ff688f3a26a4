/**
 * The prompt around every block. A block's cells depend on all that precedes them, so the instruction and examples of
 * a recipe are frozen: to change one word, add a recipe with the next number, and keep this one for the blocks that
 * follow it. The worked examples cost nothing at read time, since their cells are cached.
 */
import { STATE_VERSION } from "./cells.ts";

const RECIPE_NUMBER = 1;

export const NOTES_HEADING = "Notes:\n";
export const QUESTION_HEADING = "\n\nQuestion:";
export const RESTATE_REQUEST = "\n\nRepeat the notes word for word.";
/** Comes before a note that is newer than the one above it. */
export const LATER = "Later: ";
/** What the model answers when the notes do not say. */
export const UNKNOWN = "unknown";

export const INSTRUCTION = `Answer the question with the exact words from the notes that answer it. If the notes do not say, answer "${UNKNOWN}".`;

type Example = [user: string, assistant: string];

function asking(notes: string, question: string, answer: string): Example {
  return [`${NOTES_HEADING}${notes}${QUESTION_HEADING} ${question}`, answer];
}

/** A restatement starts with the heading too. That makes a small model copy from the note's first word. */
function restating(notes: string): Example {
  return [`${NOTES_HEADING}${notes}${RESTATE_REQUEST}`, `${NOTES_HEADING}${notes}`];
}

export const EXAMPLES: Example[] = [
  restating("Dock C: Crate 88 left at 06:15.\nIt weighs 41.5 kg."),
  asking(
    "Panama Canal: France began the canal in 1881 but gave up because of engineering problems and a high death rate. The United States took over in 1904 and finished it ten years later. About 14,000 ships now pass each year.",
    "Why did the first attempt to dig the canal stop?",
    "engineering problems and a high death rate",
  ),
  asking("The north door is locked", "Is the north door locked or unlocked?", "locked"),
  restating("the new kettle arrives on friday"),
  asking("The lift was working.\nLater: The lift is broken.", "Is the lift working?", "no"),
  asking("Tests must pass before a merge.", "Must tests pass before a merge?", "yes"),
  asking(
    "Hubble: The telescope was launched in April 1990 by the shuttle Discovery, with five instruments on board. Its flawed mirror was corrected three years later by a crew of seven astronauts, who flew on Endeavour.",
    "How many people flew to repair the telescope?",
    "seven",
  ),
  asking(
    "Invoices are printed by the ledger job.\nThe ledger job runs on host b12.",
    "Which host prints the invoices?",
    "b12",
  ),
  asking("The east greenhouse is watered on Mondays.", "Who built the east greenhouse?", UNKNOWN),
  asking(
    "Yeast: Bread rises because yeast turns sugar into carbon dioxide, a process known as alcoholic fermentation. The gas is trapped by gluten, an elastic network of proteins that forms when dough is kneaded.",
    "What is the breakdown of sugar by yeast called?",
    "alcoholic fermentation",
  ),
];

/** Names the weights, llama.cpp's state format and the recipe. A block is read only where all three are the same. */
export function fingerprintOf(weightsHash: string): string {
  return `${weightsHash.slice(0, 32)}-${STATE_VERSION}-${RECIPE_NUMBER}`;
}

/** The state version and recipe of a block from the same weights, if either is above that of `own`. */
export function laterRecipe(fingerprint: string, own: string): string | undefined {
  const [[weights, ...versions], [ownWeights, ...ownVersions]] = [fingerprint.split("-"), own.split("-")];
  const later = weights === ownWeights && versions.some((version, i) => Number(version) > Number(ownVersions[i]));
  return later ? versions.join("-") : undefined;
}

/** A note as the model sees it. */
export function noteText({ subject, text }: { subject?: string; text: string }): string {
  return subject ? `${subject}: ${text}` : text;
}
