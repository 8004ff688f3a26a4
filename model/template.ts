import { Template } from "@huggingface/jinja";
import type { LlamaModel, Token } from "node-llama-cpp";
import { MasreadError, messageOf } from "../errors.ts";
import { EXAMPLES, INSTRUCTION, NOTES_HEADING } from "./recipe.ts";

/** Marks the place of the notes and the question while the template is rendered. Users' text never passes through it. */
const SLOT = "MASREAD0SLOT";

/** Some templates print today's date, which would give the prefix other cells each day. */
const FROZEN_DATE = "01 Jan 2025";

/** The tokens before a note, and those between the question and the answer. */
export interface Frame {
  prefix: Token[];
  reply: Token[];
}

function render(source: string, model: LlamaModel): string {
  const template = new Template(source.replaceAll("strftime_now", "frozen_date"));
  const turns = EXAMPLES.flatMap(([user, assistant]) => [
    { role: "user", content: user },
    { role: "assistant", content: assistant },
  ]);
  turns.push({ role: "user", content: NOTES_HEADING + SLOT });
  const run = (messages: object[]): string =>
    template.render({
      messages,
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: model.tokens.bosString ?? "",
      eos_token: model.tokens.eosString ?? "",
      frozen_date: () => FROZEN_DATE,
    });
  try {
    return run([{ role: "system", content: INSTRUCTION }, ...turns]);
  } catch {
    // A template raises an error for a role that its model lacks.
    return run(turns.with(0, { role: "user", content: `${INSTRUCTION}\n\n${turns[0]!.content}` }));
  }
}

/** The recipe, set in the model's own chat template. */
export function frameOf(model: LlamaModel, name: string): Frame {
  const source = model.fileInfo.metadata.tokenizer?.chat_template;
  if (!source) throw new MasreadError("MODEL_UNSUPPORTED", `${name} has no chat template. Use a chat model.`);
  try {
    const [before, after] = render(source, model).split(SLOT);
    if (after === undefined) throw new Error("it leaves out the last message");
    const prefix = model.tokenize(before!, true);
    const { bos, shouldPrependBosToken } = model.tokens;
    if (shouldPrependBosToken && bos !== null && prefix[0] !== bos) prefix.unshift(bos);
    return { prefix, reply: model.tokenize(after, true, "trimLeadingSpace") };
  } catch (cause) {
    throw new MasreadError("MODEL_UNSUPPORTED", `The chat template of ${name} fails: ${messageOf(cause)}`, { cause });
  }
}
