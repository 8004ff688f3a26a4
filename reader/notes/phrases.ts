/** English phrases by which a short note has a question's words, and still does not say what is asked. */
import type { Tagger } from "../../routing/index.ts";
import type { LiveNote, Sidecar } from "../../store/index.ts";
import { IDLE_QUALIFIERS } from "../evidence.ts";

/** "Ana's sister", but not "Ana's back" or "Ana's working". */
const POSSESSED =
  /(?<![\p{L}\p{N}])(?<head>[\p{L}\p{N}]+)['’]s (?:new )?(?!(?:now|currently|still|just|not|back|home|here|away|off|out|gone|left|\p{L}+ing)\b)(?<extra>\p{L}+)/gu;
const QUALIFIED = /\b(?:the|our|my) (?<extra>\p{L}+) (?<head>\p{L}+)/gu;

/** Words that tell of a change to the same thing: "the updated code". */
const CHANGE = /^(old|final|\p{L}{3,}ed)$/u;

/**
 * Whether the note is about another thing than `text`: "Ana's sister" for "Ana", or "the back gate" for "the gate".
 * Tags do not show that, so it takes the note's source.
 */
export function isAboutAnother(tagger: Tagger, { card }: LiveNote, text: string): boolean {
  if (!card.text || card.routedByProxy) return false;
  const [said, meant] = [card.text.toLowerCase(), text.toLowerCase()];
  const has = (whole: string, word: string): boolean => tagger.support(word, [tagger.sidecar({ text: whole })]) === 1;
  const phrases = [
    ...said.matchAll(POSSESSED),
    ...[...said.matchAll(QUALIFIED)].filter(({ groups }) => new RegExp(`(the|our|my) ${groups!.head}`).test(meant)),
  ];
  return phrases.some(({ 0: phrase, groups }) => {
    const { head, extra } = groups as { head: string; extra: string };
    const picksOut = !IDLE_QUALIFIERS.test(extra) && !CHANGE.test(extra) && !has(meant, extra);
    return picksOut && has(meant, head) && !has(said.replace(phrase, ""), head);
  });
}

/** In "Ana Silva is no longer on call", the content words besides those denied. A longer text may deny something else. */
const BARE_DENIAL = 4;

/** Whether a text denies one of the words: "not offline", "no longer on call". */
export function denies(tagger: Tagger, sidecar: Sidecar, words: string[]): boolean {
  const adjoined = words.some((word) => ["not", "never", "longer"].some((no) => tagger.adjoin(sidecar, no, word)));
  return adjoined || (sidecar.length <= words.length + BARE_DENIAL && tagger.adjoin(sidecar, "no", "longer"));
}
