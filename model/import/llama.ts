/** Turns a published SmolLM2 (Llama architecture, safetensors) into a GGUF file, a few rows at a time. */
import { createHash } from "node:crypto";
import { open, readFile, writeFile } from "node:fs/promises";
import type { FileHandle } from "node:fs/promises";
import { join } from "node:path";
import type { CallOptions } from "../../progress.ts";
import type { MetadataValue, Tensor } from "./gguf.ts";
import { listTensors, readValues } from "./safetensors.ts";
import type { PublishedTensor } from "./safetensors.ts";
import type { WeightType } from "./weights.ts";

interface Config {
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  max_position_embeddings: number;
  rope_theta: number;
  rms_norm_eps: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: string[] };
  added_tokens: { id: number; special: boolean }[];
}

const GGUF_NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  post_attention_layernorm: "ffn_norm",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

const NORMAL_TOKEN = 1;
const CONTROL_TOKEN = 3;

function metadataOf(
  name: string,
  config: Config,
  tokenizer: Tokenizer,
  template: string,
): Record<string, MetadataValue> {
  const tokens: string[] = [];
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = text;
  const types = new Int32Array(tokens.length).fill(NORMAL_TOKEN);
  for (const { id, special } of tokenizer.added_tokens) if (special) types[id] = CONTROL_TOKEN;
  return {
    "general.architecture": "llama",
    "general.name": name,
    "llama.vocab_size": tokens.length,
    "llama.context_length": config.max_position_embeddings,
    "llama.block_count": config.num_hidden_layers,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.dimension_count": config.hidden_size / config.num_attention_heads,
    "llama.rope.freq_base": { float: config.rope_theta },
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": types,
    "tokenizer.ggml.merges": tokenizer.model.merges,
    "tokenizer.ggml.bos_token_id": config.bos_token_id,
    "tokenizer.ggml.eos_token_id": config.eos_token_id,
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": template,
  };
}

/** The published model rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function pairRotaryRows(head: Float32Array, columns: number): Float32Array {
  const half = head.length / columns / 2;
  const paired = new Float32Array(head.length);
  for (let row = 0; row < 2 * half; row++) {
    const place = row < half ? 2 * row : 2 * (row - half) + 1;
    paired.set(head.subarray(row * columns, (row + 1) * columns), place * columns);
  }
  return paired;
}

function convert(file: FileHandle, source: PublishedTensor, headRows: number, weights: WeightType): Tensor {
  const { shape, offset } = source;
  const layer = /\.layers\.(\d+)\./.exec(source.name)?.[1];
  const role = GGUF_NAMES[source.name.split(".").at(-2)!]!;
  const columns = shape.at(-1)!;
  const count = shape.reduce((a, b) => a * b);
  return {
    name: layer === undefined ? `${role}.weight` : `blk.${layer}.${role}.weight`,
    shape,
    // The embeddings are also the output layer, where four bits cost the most accuracy.
    type: shape.length === 1 ? "F32" : role === "token_embd" ? "Q8_0" : weights,
    async *values() {
      for (let done = 0; done < count; done += headRows * columns) {
        const rows = await readValues(file, offset + 2 * done, Math.min(headRows * columns, count - done));
        yield role === "attn_q" || role === "attn_k" ? pairRotaryRows(rows, columns) : rows;
      }
    },
  };
}

/** Writes `target` durably, and returns its SHA-256. */
export async function importModel(
  { name, folder, weights }: { name: string; folder: string; weights: WeightType },
  target: string,
  { signal, onProgress }: CallOptions,
): Promise<string> {
  const { ggufBytes, tensorBytes } = await import("./gguf.ts");
  const json = async <Shape>(file: string): Promise<Shape> => JSON.parse(await readFile(join(folder, file), "utf8"));
  const config = await json<Config>("config.json");
  const { chat_template: template } = await json<{ chat_template: string }>("tokenizer_config.json");
  const metadata = metadataOf(name, config, await json<Tokenizer>("tokenizer.json"), template);
  const hash = createHash("sha256");
  const file = await open(join(folder, "model.safetensors"));
  try {
    const headRows = config.hidden_size / config.num_attention_heads;
    const tensors = (await listTensors(file)).map((source) => convert(file, source, headRows, weights));
    const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
    async function* watched(): AsyncGenerator<Uint8Array> {
      let done = 0;
      for await (const bytes of ggufBytes(metadata, tensors)) {
        hash.update(bytes);
        done = Math.min(total, done + bytes.length);
        onProgress?.({ task: "Importing the model", done, total, unit: "bytes" });
        yield bytes;
      }
    }
    await writeFile(target, watched(), { signal, flush: true });
  } finally {
    await file.close();
  }
  return hash.digest("hex");
}
