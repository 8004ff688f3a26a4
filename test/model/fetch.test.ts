import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CATALOG } from "../../model/catalog.ts";
import type { CatalogModel } from "../../model/catalog.ts";
import { hashFile } from "../../model/download.ts";
import { importModel } from "../../model/import/index.ts";
import { canonicalModel, fetchModel, findModel } from "../../model/index.ts";
import { MODEL, tempFolder } from "../fixtures.ts";
import { CHATML, randomValues, tinyQwen3, TOKENS } from "./tiny.ts";

/** A hub on loopback, with an empty cache. */
async function mockHub(files: Record<string, string | Buffer>) {
  const server = createServer((request, response) => {
    const name = new URL(request.url!, "http://hub").pathname.split("/").at(-1)!;
    const body = files[name] ?? "";
    response.writeHead(files[name] ? 200 : 404, { "content-length": Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const cache = tempFolder();
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv("MASREAD_CACHE", cache);
  return { close, models: () => readdirSync(join(cache, "models")) };
}

/** Puts a few published tensors in the catalog under the name "tiny". */
async function publishTiny() {
  const weights = Uint16Array.from(new Uint32Array(randomValues(2 * 64 * 64, 1).buffer), (bits) => bits >>> 16);
  const header = JSON.stringify({
    "model.layers.0.self_attn.q_proj.weight": { dtype: "BF16", shape: [64, 64], data_offsets: [0, 8192] },
    "model.layers.0.mlp.up_proj.weight": { dtype: "BF16", shape: [64, 64], data_offsets: [8192, 16384] },
  });
  const sizes = {
    hidden_size: 64,
    intermediate_size: 64,
    num_hidden_layers: 1,
    num_attention_heads: 2,
    num_key_value_heads: 2,
  };
  const rest = {
    max_position_embeddings: 64,
    rope_theta: 1e4,
    rms_norm_eps: 1e-5,
    bos_token_id: 257,
    eos_token_id: 258,
  };
  const vocab = Object.fromEntries(TOKENS.map((token, id) => [token, id]));
  const files = {
    "config.json": JSON.stringify({ ...sizes, ...rest }),
    "tokenizer.json": JSON.stringify({ model: { vocab, merges: ["t h"] }, added_tokens: [] }),
    "tokenizer_config.json": JSON.stringify({ chat_template: CHATML }),
    "model.safetensors": Buffer.concat(
      [BigUint64Array.of(BigInt(header.length)), Buffer.from(header), weights].map((part) =>
        Buffer.from(part.buffer, part.byteOffset, part.byteLength),
      ),
    ),
  };
  const folder = tempFolder(files);
  const gguf = await importModel({ name: "tiny", folder, weights: "Q4_0" }, join(folder, "out"), {});
  const hashes = Object.entries(files).map(([name, bytes]) => [name, createHash("sha256").update(bytes).digest("hex")]);
  CATALOG.set("tiny", {
    repository: "a/tiny",
    weights: "Q4_0",
    files: Object.fromEntries(hashes) as CatalogModel["files"],
    gguf,
  });
  onTestFinished(() => void CATALOG.delete("tiny"));
  return { files, gguf };
}

test("the imported SmolLM2 has the pinned bytes", async () => {
  expect(await hashFile((await fetchModel(MODEL)).path)).toBe(CATALOG.get(MODEL)!.gguf);
});

test("two fetches at once import once, and leave only the model", async () => {
  const { files, gguf } = await publishTiny();
  const hub = await mockHub(files);
  const imports = [false, false];
  const fetch = (i: number) =>
    fetchModel("tiny", { onProgress: ({ task }) => (imports[i] ||= task === "Importing the model") });
  const [first, second] = await Promise.all([fetch(0), fetch(1)]);
  expect(second).toEqual(first);
  expect(imports.filter(Boolean)).toHaveLength(1);
  expect(await hashFile(first.path)).toBe(gguf);
  expect(hub.models()).toEqual([`tiny-${gguf.slice(0, 8)}.gguf`]);
  hub.close();
  expect(await fetchModel("tiny")).toEqual(first);
});

test("an interrupted import leaves no model, and the next one finishes it", async () => {
  const { files, gguf } = await publishTiny();
  await mockHub(files);
  const controller = new AbortController();
  const onProgress = ({ task }: { task: string }) => task === "Importing the model" && controller.abort();
  await expect(fetchModel("tiny", { signal: controller.signal, onProgress })).rejects.toMatchObject({
    code: "ABORTED",
  });
  expect(await findModel("tiny")).toBeUndefined();
  expect(await hashFile((await fetchModel("tiny")).path)).toBe(gguf);
});

test("weights that differ from the pinned hash are refused, and not kept for the next try", async () => {
  const { files } = await publishTiny();
  const served = { ...files, "model.safetensors": Buffer.from(files["model.safetensors"]).fill(0, 900, 910) };
  await mockHub(served);
  await expect(fetchModel("tiny")).rejects.toThrow(/model\.safetensors does not match its pinned hash/);
  served["model.safetensors"] = files["model.safetensors"];
  expect((await fetchModel("tiny")).name).toBe("tiny");
});

test("an hf: URI is downloaded once, and has the fingerprint of the same file at a path", async () => {
  const path = await tinyQwen3();
  const hub = await mockHub({ "tiny.gguf": readFileSync(path) });
  const fetched = await fetchModel("hf:a/tiny/tiny.gguf");
  hub.close();
  expect(await fetchModel("hf:a/tiny/tiny.gguf")).toEqual(fetched);
  expect((await fetchModel(path)).fingerprint).toBe(fetched.fingerprint);
  expect((await fetchModel(await tinyQwen3({ seed: 2 }))).fingerprint).not.toBe(fetched.fingerprint);
});

test("a hub that lacks the file, or cannot be reached, is one clear failure", async () => {
  const hub = await mockHub({});
  await expect(fetchModel("hf:a/tiny/none.gguf")).rejects.toMatchObject({ code: "MODEL_UNAVAILABLE" });
  hub.close();
  await expect(fetchModel("smollm2-360m")).rejects.toThrow(/cannot be reached/);
});

test("a misspelt name gets the list of real ones", () => {
  expect(canonicalModel("SmolLM2-135M")).toBe(MODEL);
  expect(() => canonicalModel("smollm2-135")).toThrow(/smollm2-135m, smollm2-360m, smollm2-1\.7b/);
});
