import { MasreadError } from "../errors.ts";
import { estimateDistinct } from "./estimate.ts";
import { HashList } from "./hash-list.ts";
import { hashInto } from "./hash.ts";
import { SKETCH_LIMITS } from "../limits.ts";
import { addHash, addRegisters, arePossible, indexBits } from "./registers.ts";

/** A count of distinct identities. Unless it is exact, `low` and `high` are its 95% interval. */
export interface Readout {
  distinct: number;
  exact: boolean;
  low: number;
  high: number;
}

export const DEFAULT_REGISTERS = 2048;

/** Up to this many identities a sketch keeps their hashes, which take the room of the default registers. */
const EXACT_UP_TO = 256;

/* The bytes: the version, the log2 of the registers, the form, then the registers or the ascending big-endian hashes. */
const VERSION = 1;
const HEADER_BYTES = 3;
const AS_HASHES = 0;
const AS_REGISTERS = 1;

const hash = new Uint32Array(2);

/** A set of identities, kept only well enough to count it. Its content depends on the set and the size alone. */
export class Sketch {
  private size: number;
  private content: HashList | Uint8Array = new HashList();

  constructor(registers = DEFAULT_REGISTERS) {
    checkRegisters(registers);
    this.size = registers;
  }

  /** A new sketch of the union, with the fewest registers that any of them has. */
  static union(sketches: Iterable<Sketch>): Sketch {
    let union: Sketch | undefined;
    for (const sketch of sketches) (union ??= new Sketch(sketch.size)).merge(sketch);
    return union ?? new Sketch();
  }

  static fromBytes(bytes: Uint8Array): Sketch {
    const [version = 0, bits = 0, form] = bytes;
    if (version > VERSION) {
      throw new MasreadError("NEWER_FORMAT", "A sketch was written by a later release. Update masread to read it.");
    }
    const damaged = (): MasreadError => new MasreadError("DAMAGED", "These bytes are not a sketch.");
    if (version !== VERSION || !isRegisterCount(2 ** bits)) throw damaged();
    const sketch = new Sketch(2 ** bits);
    const body = new Uint8Array(bytes.subarray(HEADER_BYTES));
    if (form === AS_REGISTERS && body.length === sketch.size && arePossible(body)) {
      sketch.content = body;
      return sketch;
    }
    if (form !== AS_HASHES || body.length % 8 !== 0 || body.length > 8 * EXACT_UP_TO) throw damaged();
    const view = new DataView(body.buffer);
    for (let at = 0; at < body.length; at += 8) {
      if (at > 0 && view.getBigUint64(at) <= view.getBigUint64(at - 8)) throw damaged();
      sketch.addHash(view.getUint32(at), view.getUint32(at + 4));
    }
    return sketch;
  }

  get registers(): number {
    return this.size;
  }

  /** Identities are compared as they are, so make them canonical first. */
  add(identity: string): void {
    hashInto(identity, hash);
    this.addHash(hash[0] ?? 0, hash[1] ?? 0);
  }

  /** Adds the other's identities to this sketch, which shrinks if the other has fewer registers. */
  merge(other: Sketch): this {
    const { content, size } = other;
    if (size < this.size) {
      this.size = size;
      if (this.content instanceof Uint8Array) this.content = this.toRegisters(size);
    }
    if (content instanceof HashList) content.forEach((high, low) => this.addHash(high, low));
    else addRegisters((this.content = this.toRegisters(this.size)), content);
    return this;
  }

  count(): Readout {
    if (this.content instanceof HashList) {
      const { size } = this.content;
      return { distinct: size, exact: true, low: size, high: size };
    }
    const { value, low, high } = estimateDistinct(this.content);
    const possible = (count: number): number => Math.max(count, EXACT_UP_TO + 1);
    return { distinct: possible(value), exact: false, low: possible(low), high: possible(high) };
  }

  toBytes(): Uint8Array {
    const { content } = this;
    const exact = content instanceof HashList;
    const bytes = new Uint8Array(HEADER_BYTES + (exact ? 8 * content.size : content.length));
    bytes.set([VERSION, indexBits(this.size), exact ? AS_HASHES : AS_REGISTERS]);
    const body = new DataView(bytes.buffer, HEADER_BYTES);
    if (exact) {
      content.forEach((high, low, i) => {
        body.setUint32(8 * i, high);
        body.setUint32(8 * i + 4, low);
      });
    } else bytes.set(content, HEADER_BYTES);
    return bytes;
  }

  /** For overlaps: the hashes while the sketch is exact. */
  get hashes(): HashList | undefined {
    return this.content instanceof HashList ? this.content : undefined;
  }

  /** For overlaps: the content as this many registers, at most the sketch's own number. */
  toRegisters(size: number): Uint8Array {
    if (this.content instanceof Uint8Array && this.content.length === size) return this.content;
    const registers = new Uint8Array(size);
    if (this.content instanceof HashList) this.content.forEach((high, low) => addHash(registers, high, low));
    else addRegisters(registers, this.content);
    return registers;
  }

  private addHash(high: number, low: number): void {
    if (this.content instanceof HashList) {
      this.content.add(high, low);
      if (this.content.size > EXACT_UP_TO) this.content = this.toRegisters(this.size);
    } else addHash(this.content, high, low);
  }
}

export function checkRegisters(registers: number): void {
  if (isRegisterCount(registers)) return;
  const range = `from ${SKETCH_LIMITS.minRegisters} to ${SKETCH_LIMITS.maxRegisters}`;
  throw new MasreadError("INVALID_INPUT", `A sketch cannot have ${registers} registers. Use a power of two ${range}.`);
}

function isRegisterCount(count: number): boolean {
  return count >= SKETCH_LIMITS.minRegisters && count <= SKETCH_LIMITS.maxRegisters && count === 2 ** indexBits(count);
}
