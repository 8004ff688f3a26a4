/** A published sentence-transformers model (BERT architecture, mean pooling) in llama.cpp's terms. */
import type { Converted, MetadataValue, Tensor } from "./gguf.ts";
import { readValues } from "./safetensors.ts";
import type { Published, PublishedTensor } from "./safetensors.ts";
import { CONTROL_TOKEN, vocabularyOf } from "./vocabulary.ts";
import type { Tokenizer } from "./vocabulary.ts";

interface Config {
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  max_position_embeddings: number;
  layer_norm_eps: number;
  type_vocab_size: number;
}

/** The pooler and the position ids are not here: mean pooling uses neither. */
const GGUF_NAMES: Record<string, string> = {
  "embeddings.word_embeddings": "token_embd",
  "embeddings.position_embeddings": "position_embd",
  "embeddings.token_type_embeddings": "token_types",
  "embeddings.LayerNorm": "token_embd_norm",
  "attention.self.query": "attn_q",
  "attention.self.key": "attn_k",
  "attention.self.value": "attn_v",
  "attention.output.dense": "attn_output",
  "attention.output.LayerNorm": "attn_output_norm",
  "intermediate.dense": "ffn_up",
  "output.dense": "ffn_down",
  "output.LayerNorm": "layer_output_norm",
};

const MEAN_POOLING = 1;
const ROWS_AT_ONCE = 256;

function metadataOf(name: string, config: Config, tokenizer: Tokenizer): Record<string, MetadataValue> {
  const { tokens, types } = vocabularyOf(tokenizer);
  const { vocab } = tokenizer.model;
  // WordPiece marks the pieces that go on a word, and llama.cpp those that begin one.
  const respell = (token: string, id: number): string =>
    types[id] === CONTROL_TOKEN ? token : token.startsWith("##") ? token.slice(2) : `\u2581${token}`;
  return {
    "general.architecture": "bert",
    "general.name": name,
    "bert.context_length": config.max_position_embeddings,
    "bert.block_count": config.num_hidden_layers,
    "bert.embedding_length": config.hidden_size,
    "bert.feed_forward_length": config.intermediate_size,
    "bert.attention.head_count": config.num_attention_heads,
    "bert.attention.layer_norm_epsilon": { float: config.layer_norm_eps },
    "bert.attention.causal": false,
    "bert.pooling_type": MEAN_POOLING,
    "tokenizer.ggml.model": "bert",
    "tokenizer.ggml.tokens": tokens.map(respell),
    "tokenizer.ggml.token_type": types,
    "tokenizer.ggml.token_type_count": config.type_vocab_size,
    "tokenizer.ggml.bos_token_id": vocab["[CLS]"]!,
    "tokenizer.ggml.eos_token_id": vocab["[SEP]"]!,
    "tokenizer.ggml.seperator_token_id": vocab["[SEP]"]!,
    "tokenizer.ggml.unknown_token_id": vocab["[UNK]"]!,
    "tokenizer.ggml.padding_token_id": vocab["[PAD]"]!,
    "tokenizer.ggml.mask_token_id": vocab["[MASK]"]!,
  };
}

function convert({ file, weights }: Published, source: PublishedTensor): Tensor[] {
  const [, layer, part = "", kind] = /^(?:encoder\.layer\.(\d+)\.)?(.*)\.(weight|bias)$/.exec(source.name) ?? [];
  const role = GGUF_NAMES[part];
  if (!role) return [];
  const { shape } = source;
  const count = shape.reduce((a, b) => a * b);
  const step = ROWS_AT_ONCE * shape.at(-1)!;
  const tensor: Tensor = {
    name: layer === undefined ? `${role}.${kind}` : `blk.${layer}.${role}.${kind}`,
    shape,
    // llama.cpp adds positions and token types as they are, so they cannot be quantised.
    type: role === "token_embd" ? "Q8_0" : layer !== undefined && shape.length > 1 ? weights : "F32",
    async *values() {
      for (let done = 0; done < count; done += step) yield readValues(file, source, done, Math.min(step, count - done));
    },
  };
  return [tensor];
}

export async function convertBert(published: Published): Promise<Converted> {
  const { name, json, tensors } = published;
  return {
    metadata: metadataOf(name, await json<Config>("config.json"), await json<Tokenizer>("tokenizer.json")),
    tensors: tensors.flatMap((source) => convert(published, source)),
  };
}
