import { blake2s } from "@noble/hashes/blake2.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { createCipheriv, createDecipheriv, createPrivateKey, createPublicKey, randomBytes, sign } from "node:crypto";
import type { KeyObject } from "node:crypto";
import { damaged } from "../errors.ts";

export const SECRET_BYTES = 32;
const NONCE_BYTES = 12;
const AUTH_TAG_BYTES = 16;

/** What RFC 8410 puts before a raw Ed25519 seed. node:crypto takes no raw seeds. */
const PKCS8_ED25519 = Buffer.from("302e020100300506032b657004220420", "hex");

/** Everything that derives from a store's secret. */
export class Keys {
  readonly secret: Uint8Array;
  /** Names the store without revealing anything: a hash of the public key. */
  readonly id: string;
  /** Checks headers. A relay holds it. */
  readonly publicKey: KeyObject;
  readonly #signing: KeyObject;
  readonly #sealing: Uint8Array;
  readonly #naming: Uint8Array;
  readonly #tagging: Uint8Array;

  constructor(secret: Uint8Array) {
    const subkey = (use: string): Uint8Array => hkdf(sha256, secret, undefined, utf8ToBytes(`masread 1 ${use}`), 32);
    this.secret = secret;
    this.#sealing = subkey("sealing");
    this.#naming = subkey("naming");
    this.#tagging = subkey("tagging");
    const der = Buffer.concat([PKCS8_ED25519, subkey("signing")]);
    this.#signing = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
    this.publicKey = createPublicKey(this.#signing);
    this.id = storeIdOf(this.publicKey);
  }

  sign(bytes: Uint8Array): Buffer {
    return sign(null, bytes, this.#signing);
  }

  /** A keyed 128-bit id of a list of values. JSON keeps ["ab", "c"] apart from ["a", "bc"]. */
  name(...parts: (string | number | undefined)[]): string {
    return bytesToHex(blake2s(utf8ToBytes(JSON.stringify(parts)), { key: this.#naming, dkLen: 16 }));
  }

  /** A keyed 48-bit hash of a term, which leaves room for a few more bits in a JavaScript number. */
  tag(term: string): number {
    return Buffer.from(blake2s(utf8ToBytes(term), { key: this.#tagging, dkLen: 6 })).readUIntBE(0, 6);
  }

  /** AES-256-GCM. The bytes open only for the same `purpose`, so one sealed thing cannot stand in for another. */
  seal(plain: Uint8Array, purpose: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealing, nonce).setAAD(Buffer.from(purpose));
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  unseal(sealed: Uint8Array, purpose: string): Buffer {
    try {
      const nonce = sealed.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv("aes-256-gcm", this.#sealing, nonce, { authTagLength: AUTH_TAG_BYTES });
      decipher.setAAD(Buffer.from(purpose)).setAuthTag(sealed.subarray(-AUTH_TAG_BYTES));
      const plain = decipher.update(sealed.subarray(NONCE_BYTES, -AUTH_TAG_BYTES));
      decipher.final();
      return plain;
    } catch (cause) {
      throw damaged(`A stored ${purpose} fails its seal.`, cause);
    }
  }
}

export function storeIdOf(publicKey: KeyObject): string {
  return bytesToHex(sha256(publicKey.export({ format: "der", type: "spki" }))).slice(0, 32);
}
