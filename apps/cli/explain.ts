import type { Step, Trace } from "../../memory/index.ts";
import { plural } from "./output.ts";
import { shortId } from "./views.ts";
import prettyMs from "pretty-ms";

const time = (ms: number): string => prettyMs(Math.round(ms), { secondsDecimalDigits: 2 });

function renderStep({
  stage,
  question,
  mask,
  given,
  text,
  confidence,
  promptTokens,
  evaluatedTokens,
  ms,
  rejected,
}: Step): string[] {
  const under = mask.length > 0 ? ` under the mask of ${mask.map(shortId).join(", ")}` : "";
  const cost =
    confidence === undefined
      ? stage === "combine"
        ? "in code"
        : "from the cache"
      : `${plural(evaluatedTokens, "token")} evaluated (${promptTokens} of the prompt), ${time(ms)}, confidence ${confidence.toFixed(2)}`;
  return [
    `${stage[0]!.toUpperCase()}${stage.slice(1)}${under}: ${cost}`,
    ...(question ? [`  asked: ${JSON.stringify(question)}`] : []),
    ...(given ? [`  given: ${JSON.stringify(given)}`] : []),
    `  said:  ${JSON.stringify(text)}${rejected ? `, not taken: ${rejected}` : ""}`,
  ];
}

/** The trace, stage by stage. */
export function renderTrace({ read, routing, loadMs, blocks, steps, evaluatedTokens, ms }: Trace): string[] {
  const routed = routing.notes.map(({ id, score, similarity, matched, via }) => {
    const close = similarity === undefined ? "" : `  similarity ${similarity.toFixed(2)}`;
    const hop = via ? `; reached from ${shortId(via.from)} by a shared ${via.link}` : "";
    return `  ${shortId(id)}  score ${score.toFixed(2)}${close}  holds: ${matched.join(", ") || "none of the words"}${hop}`;
  });
  return [
    `Routing by ${routing.terms.join(", ") || "no words"}: ${plural(routed.length, "note")}, ${time(routing.ms)}`,
    ...routed,
    ...(routing.chain.length > 1 ? [`  The question spans ${routing.chain.map(shortId).join(" -> ")}`] : []),
    ...(loadMs >= 1 ? [`Model loaded in ${time(loadMs)}`] : []),
    ...blocks.map(({ note, from, tokens, ms }) => {
      const origin = from === "encoded" ? "encoded now" : `from the ${from}`;
      return `Block of ${shortId(note)}: ${plural(tokens, "token")}, ${origin}, ${time(ms)}`;
    }),
    ...steps.flatMap(renderStep),
    `In all (${read}): ${plural(evaluatedTokens, "token")} evaluated, ${time(ms)}`,
  ];
}
