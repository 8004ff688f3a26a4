/** The import runs only on files that have matched a pinned hash, and so does its result. This is the line behind that. */
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importModel } from "../../model/import/index.ts";
import { folder, SCRATCH } from "../sync/world.ts";
import { mutants } from "./mutate.ts";

const json = (value: object) => Buffer.from(JSON.stringify(value));

function safetensors(shapes: Record<string, number[]>) {
  let end = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const offsets = [end, (end += shape.reduce((a, b) => a * b, 2))];
    return [name, { dtype: "BF16", shape, data_offsets: offsets }];
  });
  const table = json(Object.fromEntries(entries));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(table.length)).buffer), table, Buffer.alloc(end, 60)]);
}

const SHAPES = { "model.embed_tokens.weight": [2, 32], "model.layers.0.self_attn.q_proj.weight": [32, 32] };
const SIZES = {
  hidden_size: 32,
  intermediate_size: 32,
  num_hidden_layers: 1,
  num_attention_heads: 1,
  num_key_value_heads: 1,
};
const CONFIG = {
  ...SIZES,
  max_position_embeddings: 9,
  rope_theta: 9,
  rms_norm_eps: 0.1,
  bos_token_id: 0,
  eos_token_id: 1,
};
const FILES = {
  "config.json": json(CONFIG),
  "tokenizer.json": json({
    model: { vocab: { a: 0, b: 1 }, merges: ["a b"] },
    added_tokens: [{ id: 1, special: true }],
  }),
  "tokenizer_config.json": json({ chat_template: "t" }),
  "model.safetensors": safetensors(SHAPES),
};

/** The size of the result, or nothing if the import fails. */
function importer() {
  const published = folder(SCRATCH);
  const target = join(published, "imported.gguf");
  return (changed: Partial<typeof FILES>) => {
    for (const [name, bytes] of Object.entries({ ...FILES, ...changed })) writeFileSync(join(published, name), bytes);
    return importModel({ name: "tiny", folder: published, weights: "Q8_0" }, target, {}).then(
      () => statSync(target).size,
      () => undefined,
    );
  };
}

test.each(Object.entries(FILES))(
  "an import with a garbled %s ends, and writes no more than it read",
  async (name, whole) => {
    const imported = importer();
    const usual = (await imported({}))!;
    const sizes = [];
    for (const bytes of mutants(whole, 100, Math.min(whole.length, 220))) sizes.push(await imported({ [name]: bytes }));
    expect(sizes).toContain(undefined);
    expect(Math.max(...sizes.map((size) => size ?? 0))).toBeLessThan(2 * usual);
  },
);

test("an import refuses sizes that would keep it writing for ever", async () => {
  const imported = importer();
  const vast = FILES["model.safetensors"].toString("latin1").replace('"shape":[32,32],"data', '"shape":[9e9,32],"data');
  const table = Buffer.from(vast, "latin1");
  table[0]!++;
  expect(await imported({ "model.safetensors": table })).toBeUndefined();
  expect(await imported({ "config.json": json({ ...CONFIG, hidden_size: 0 }) })).toBeUndefined();
});
