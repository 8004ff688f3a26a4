/** A published SmolLM2 (Llama architecture) in llama.cpp's terms. */
import type { FileHandle } from "node:fs/promises";
import type { Converted, MetadataValue, Tensor } from "./gguf.ts";
import { readValues } from "./safetensors.ts";
import type { Published, PublishedTensor } from "./safetensors.ts";
import { vocabularyOf } from "./vocabulary.ts";
import type { Tokenizer } from "./vocabulary.ts";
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

function metadataOf(
  name: string,
  config: Config,
  tokenizer: Tokenizer,
  template: string,
): Record<string, MetadataValue> {
  const { tokens, types } = vocabularyOf(tokenizer);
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
  const { shape } = source;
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
        const rows = await readValues(file, source, done, Math.min(headRows * columns, count - done));
        yield role === "attn_q" || role === "attn_k" ? pairRotaryRows(rows, columns) : rows;
      }
    },
  };
}

export async function convertLlama({ name, weights, file, tensors, json }: Published): Promise<Converted> {
  const config = await json<Config>("config.json");
  const { chat_template: template } = await json<{ chat_template: string }>("tokenizer_config.json");
  const headRows = config.hidden_size / config.num_attention_heads;
  return {
    metadata: metadataOf(name, config, await json<Tokenizer>("tokenizer.json"), template),
    tensors: tensors.map((source) => convert(file, source, headRows, weights)),
  };
}
