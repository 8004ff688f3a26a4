/** Between what a writer means (a draft) and the sealed bytes that replicate (a fragment). */
import type { KeyObject } from "node:crypto";
import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { blobNameOf, checkHeader, readHeader, writeHeader } from "./header.ts";
import type { BlobName, Header } from "./header.ts";
import { blobHashOf, fragmentIdOf } from "./ids.ts";
import type { FragmentId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { Meta } from "./kinds.ts";
import { pack, unpack } from "./packing.ts";

export interface Draft {
  meta: Meta;
  payload?: object;
  block?: BlobName;
  purges?: FragmentId[];
}

/** A fragment as it is stored and sent. `payload` is absent when the header names none, or after a purge. */
export interface Fragment {
  header: Uint8Array;
  payload?: Uint8Array;
}

/** A fragment that is known to be genuine. `meta` is absent when its kind is unknown to this release. */
export interface OpenFragment extends Fragment {
  id: FragmentId;
  names: Header;
  meta?: Meta;
}

export function sealFragment({ meta, payload: plain, block, purges = [] }: Draft, keys: Keys): OpenFragment {
  const payload = plain && keys.seal(pack(plain), "payload");
  const names = { payload: payload && blobNameOf(payload), block, purges, sealed: keys.seal(pack(meta), "header") };
  const header = writeHeader(names, keys);
  return { id: fragmentIdOf(header), header, payload, names, meta };
}

function open({ header, payload }: Fragment, names: Header, keys: Keys): OpenFragment {
  const meta = Meta.safeParse(unpack(keys.unseal(names.sealed, "header"), z.unknown(), "header")).data;
  return { id: fragmentIdOf(header), header, payload, names, meta };
}

/** Opens a fragment of this replica's own set. */
export function openFragment(fragment: Fragment, keys: Keys): OpenFragment {
  return open(fragment, readHeader(fragment.header), keys);
}

/** All that can be checked without the secret. Throws `DAMAGED`. */
export function checkParts({ header, payload }: Fragment, publicKey: KeyObject): Header {
  const names = checkHeader(header, publicKey);
  if (!payload || blobHashOf(payload) === names.payload?.hash) return names;
  throw new MasreadError("DAMAGED", "The payload does not match the hash in its header.");
}

/** Opens a fragment from anywhere else, or throws `DAMAGED`. */
export function checkFragment(fragment: Fragment, keys: Keys): OpenFragment {
  return open(fragment, checkParts(fragment, keys.publicKey), keys);
}

export function openPayload<Schema extends z.ZodType>(sealed: Uint8Array, schema: Schema, keys: Keys): z.infer<Schema> {
  return unpack(keys.unseal(sealed, "payload"), schema, "payload");
}
