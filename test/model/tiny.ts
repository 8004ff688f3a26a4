/** Tiny models with random weights. They talk nonsense, but through the real llama.cpp. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ggufBytes } from "../../model/import/gguf.ts";
import type { MetadataValue, Tensor } from "../../model/import/gguf.ts";
import { tempFolder } from "../fixtures.ts";

export const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}" +
  "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

/** GPT-2 spells each byte as a printable character. */
function byteTokens() {
  let spare = 256;
  const printable = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(printable(byte) ? byte : spare++));
}

export const TOKENS = [...byteTokens(), "th", "<|im_start|>", "<|im_end|>"];

export function randomValues(count: number, seed: number, size = 0.3) {
  let state = 1 + seed * 7919;
  return Float32Array.from(
    { length: count },
    () => size * (((state = (state * 48271) % 2147483647) / 2147483647) * 2 - 1),
  );
}

export async function tinyQwen3({
  seed = 1,
  architecture = "qwen3",
  metadata = {} as Record<string, MetadataValue>,
} = {}) {
  const [width, head, inner] = [64, 32, 96];
  const layer = {
    attn_norm: [width],
    attn_q: [4 * head, width],
    attn_q_norm: [head],
    attn_k: [2 * head, width],
    attn_k_norm: [head],
    attn_v: [2 * head, width],
    attn_output: [width, 4 * head],
    ffn_norm: [width],
    ffn_gate: [inner, width],
    ffn_up: [inner, width],
    ffn_down: [width, inner],
  };
  const shapes = [
    ...Object.entries({ token_embd: [TOKENS.length, width], output_norm: [width], output: [TOKENS.length, width] }),
    ...[0, 1].flatMap((i) => Object.entries(layer).map(([name, shape]) => [`blk.${i}.${name}`, shape] as const)),
  ];
  const tensors = shapes.map(([name, shape], i): Tensor => {
    const values = shape[1]
      ? randomValues(shape[0]! * shape[1], 100 * seed + i)
      : new Float32Array(shape[0]!).fill(1.5);
    return { name: `${name}.weight`, shape, type: "F32", values: () => [values] };
  });
  const own = {
    block_count: 2,
    context_length: 8192,
    embedding_length: width,
    feed_forward_length: inner,
    "attention.head_count": 4,
    "attention.head_count_kv": 2,
    "attention.key_length": head,
    "attention.value_length": head,
    "attention.layer_norm_rms_epsilon": { float: 1e-6 },
    "rope.freq_base": { float: 1e6 },
  };
  const all = {
    "general.architecture": architecture,
    ...Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value])),
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "qwen2",
    "tokenizer.ggml.tokens": TOKENS,
    "tokenizer.ggml.token_type": Int32Array.from(TOKENS, (token) => (token.startsWith("<|") ? 3 : 1)),
    "tokenizer.ggml.merges": ["t h"],
    "tokenizer.ggml.bos_token_id": 257,
    "tokenizer.ggml.eos_token_id": 258,
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": CHATML,
    ...metadata,
  };
  const path = join(tempFolder(), `tiny-${seed}.gguf`);
  await writeFile(path, ggufBytes(all, tensors));
  return path;
}
