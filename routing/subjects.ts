/** What a note is about: the names by which a question or another note may refer to it. */
import { scan } from "./words.ts";
import type { Word } from "./words.ts";

/** An opening longer than this is a headline or a sentence, and no name. */
const MAX_OPENING = 6;

/** Each heading of "Title > Section", without the qualifier of "Mercury (planet)" or "Paris, Texas". */
export function headingsOf(subject: string): Word[][] {
  return subject.split(" > ").map((heading) => scan(heading.split(/ \(|, /, 1)[0]!).words);
}

/** A note tends to open with what it is about: a name if capitals show one, or else its first word or two. */
export function openingOf(words: Word[]): Word[] {
  const [first, second] = words;
  if (!first?.marked) {
    if (second?.after !== "space") return words.slice(0, 1);
    // In "the host Tarn", the name is the second word.
    return /^\p{Lu}/u.test(second.text) ? openingOf(words.slice(1)) : words.slice(0, 2);
  }
  const name = [first];
  for (const word of words.slice(1, MAX_OPENING)) {
    const afterInitial = name.at(-1)!.text.length <= 2;
    if (!word.marked || word.after === "stop" || (word.after === "break" && !afterInitial)) break;
    name.push(word);
  }
  return name;
}
