import { messageOf } from "../../errors.ts";
import { inputError, pastLimit, readWholeText } from "../table/index.ts";

/** A small file of settings. JSON is YAML too. */
export async function readYaml(path: string, limits: { bytes: number; depth: number }): Promise<unknown> {
  const text = (await readWholeText(path, limits.bytes)).replace(/\r\n?/g, "\n");
  const { Lexer, parseDocument, Parser, visit } = await import("yaml");
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > limits.depth) throw pastLimit(path, undefined, limits.depth, "levels of nesting.");
  }
  try {
    // The library's own check of the keys takes quadratic time.
    const document = parseDocument(text, { logLevel: "error", uniqueKeys: false });
    if (document.errors[0]) throw document.errors[0];
    visit(document, {
      Map(_, { items }) {
        const keys = items.map(({ key }) => String(key)).sort();
        const twice = keys.find((key, i) => key === keys[i + 1]);
        if (twice !== undefined) throw new Error(`"${twice}" is given twice. Keep one.`);
      },
    });
    return document.toJS();
  } catch (cause) {
    throw inputError(path, undefined, messageOf(cause), cause);
  }
}

export async function toYaml(value: unknown): Promise<string> {
  return (await import("yaml")).stringify(value, { lineWidth: 0 });
}
