/*
 * The hash is part of the stored format, and can never change: sketches made with two hashes count everything twice.
 * It is the first two 32-bit words of Austin Appleby's MurmurHash3_x86_128, with seed 0, of the identity's UTF-8.
 * That variant needs only 32-bit arithmetic, which JavaScript does at native speed.
 */

const C1 = 0x239b961b;
const C2 = 0xab0e9789;
const C3 = 0x38b34ae5;
const C4 = 0xa1e38b93;
const BLOCK = 16;

const encoder = new TextEncoder();
let bytes = new Uint8Array(1024);
let words = new DataView(bytes.buffer);

/** Writes the high word and then the low word of the hash, so that millions of calls allocate nothing. */
export function hashInto(identity: string, hash: Uint32Array): void {
  const length = encode(identity);
  let h1 = 0;
  let h2 = 0;
  let h3 = 0;
  let h4 = 0;
  for (let at = 0; ; at += BLOCK) {
    const k1 = scramble(words.getInt32(at, true), C1, 15, C2);
    const k2 = scramble(words.getInt32(at + 4, true), C2, 16, C3);
    const k3 = scramble(words.getInt32(at + 8, true), C3, 17, C4);
    const k4 = scramble(words.getInt32(at + 12, true), C4, 18, C1);
    if (at + BLOCK > length) {
      h1 ^= k1 ^ length;
      h2 ^= k2 ^ length;
      h3 ^= k3 ^ length;
      h4 ^= k4 ^ length;
      break;
    }
    h1 = (Math.imul(rotate(h1 ^ k1, 19) + h2, 5) + 0x561ccd1b) | 0;
    h2 = (Math.imul(rotate(h2 ^ k2, 17) + h3, 5) + 0x0bcaa747) | 0;
    h3 = (Math.imul(rotate(h3 ^ k3, 15) + h4, 5) + 0x96cd1c35) | 0;
    h4 = (Math.imul(rotate(h4 ^ k4, 13) + h1, 5) + 0x32ac3b17) | 0;
  }
  h1 = (h1 + h2 + h3 + h4) | 0;
  h2 = avalanche(h2 + h1);
  h1 = (avalanche(h1) + h2 + avalanche(h3 + h1) + avalanche(h4 + h1)) | 0;
  hash[0] = h1;
  hash[1] = h1 + h2;
}

/** Puts the UTF-8 into `bytes`, with a block of zeros after it, and returns its length. */
function encode(text: string): number {
  if (text.length * 3 + BLOCK > bytes.length) {
    bytes = new Uint8Array(text.length * 4 + BLOCK);
    words = new DataView(bytes.buffer);
  }
  const target = bytes;
  let length = text.length;
  // For short ASCII, a call of the encoder costs more than the whole hash.
  let seen = 0;
  for (let i = 0; i < length; i++) seen |= target[i] = text.charCodeAt(i);
  if (seen > 0x7f) length = encoder.encodeInto(text, target).written;
  for (let at = 0; at < BLOCK; at += 4) words.setInt32(length + at, 0);
  return length;
}

function scramble(word: number, before: number, bits: number, after: number): number {
  return Math.imul(rotate(Math.imul(word, before), bits), after);
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
