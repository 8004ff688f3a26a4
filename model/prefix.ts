/** The cells of the prompt prefix take seconds to compute and never change, so they are kept in the user's cache. */
import type { Token } from "node-llama-cpp";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "./catalog.ts";
import { parseState, stateOf } from "./cells.ts";
import type { Cells } from "./cells.ts";
import { keep } from "./keep.ts";
import type { Sequence } from "./sequence.ts";

const CHECKSUM_BYTES = 32;

function checksum(pieces: NodeJS.ArrayBufferView[]): Buffer {
  return pieces.reduce((hash, piece) => hash.update(piece), createHash("sha256")).digest();
}

export async function prefixCells(sequence: Sequence, fingerprint: string, tokens: Token[]): Promise<Cells> {
  const name = `${fingerprint}-${checksum([Uint32Array.from(tokens)]).toString("hex", 0, 8)}`;
  const path = join(cacheFolder(), "prefixes", name);
  const cached = await readFile(path).catch(() => Buffer.alloc(0));
  const state = cached.subarray(CHECKSUM_BYTES);
  if (checksum([state]).equals(cached.subarray(0, CHECKSUM_BYTES))) return parseState(state);

  await sequence.reset([], tokens.length);
  await sequence.feed(tokens, 0);
  const cells = await sequence.cells(0);
  const pieces = stateOf([cells]);
  await keep(path, [checksum(pieces), ...pieces]);
  return cells;
}
