import envPaths from "env-paths";
import { resolve } from "node:path";
import { MasreadError } from "../errors.ts";

/** A model that is published as safetensors, and imported here. */
export interface CatalogModel {
  repository: string;
  weights: "Q4_0" | "Q8_0";
  /** SHA-256 of each published file that the import reads. */
  files: Record<string, string>;
  /** SHA-256 of the imported file. Stored blocks are tied to it, so the import must never give other bytes. */
  gguf: string;
  /** Roughly. The cache holds both during the import. */
  bytes: { published: number; imported: number };
}

const TOKENIZER = {
  "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
  "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
};

export const CATALOG = new Map<string, CatalogModel>(
  Object.entries({
    "smollm2-135m": {
      repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
      weights: "Q8_0",
      files: {
        "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
        ...TOKENIZER,
        "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
      },
      gguf: "5702ab8853002700fb838ba10ca04e5e69eab83066158e6888ab5720db6eb637",
      bytes: { published: 271e6, imported: 145e6 },
    },
    "smollm2-360m": {
      repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
      weights: "Q8_0",
      files: {
        "config.json": "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
        ...TOKENIZER,
        "model.safetensors": "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
      },
      gguf: "f90b96c6d2341249acf21d193da36eb7b968adce1655d59bcb603f959b404201",
      bytes: { published: 726e6, imported: 386e6 },
    },
    "smollm2-1.7b": {
      repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
      weights: "Q4_0",
      files: {
        "config.json": "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
        ...TOKENIZER,
        "model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
      },
      gguf: "939e8c7ab3bed066ff9efe88eb9f5961d34225c1a200f0bcf4f7087633986b12",
      bytes: { published: 3425e6, imported: 1015e6 },
    },
  } satisfies Record<string, CatalogModel>),
);

export const DEFAULT_MODEL = "smollm2-1.7b";

/** The model that gives vectors. Each stored vector names it, so other weights or another scale need another name. */
export const EMBEDDER = {
  name: "all-minilm-l6-v2",
  dimensions: 384,
  /** A vector's length. Its elements are rounded to bytes, and at this length none is cut off. */
  scale: 400,
  repository: "sentence-transformers/all-MiniLM-L6-v2",
  weights: "Q8_0",
  files: {
    "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
  },
  gguf: "689d1f7445b9f0e7af17256366ca27f6d23c86952edef2feed64f50025eed6e3",
  bytes: { published: 91e6, imported: 25e6 },
} as const;

/** What is pinned of a language model of the catalog, or of the embedder. */
export function pinned(model: string): CatalogModel | undefined {
  return model === EMBEDDER.name ? EMBEDDER : CATALOG.get(model);
}

/** Where models, prompt prefixes and unfinished replays are kept. */
export function cacheFolder(): string {
  return resolve(process.env["MASREAD_CACHE"] || envPaths("masread", { suffix: "" }).cache);
}

/** The form of a model's name that means the same from any folder: a catalog name, an `hf:` URI or an absolute path. */
export function canonicalModel(model: string): string {
  if (CATALOG.has(model.toLowerCase())) return model.toLowerCase();
  if (model.startsWith("hf:")) return model;
  if (/[\\/]|\.gguf$/i.test(model)) return resolve(model);
  const names = [...CATALOG.keys()].join(", ");
  throw new MasreadError("INVALID_INPUT", `"${model}" is no model. Give a GGUF path, an hf: URI, or one of ${names}.`);
}
