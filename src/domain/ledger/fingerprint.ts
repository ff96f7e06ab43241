const LANE = 2 ** 32;

/** Two independent 32-bit hashes, as a number of 52 bits and 12 bits to spare. */
export function fingerprintOf(key: string, salt = 1): { hash: number; spare: number } {
  let a = salt;
  let b = ~salt;
  for (let index = 0; index < key.length; index++) {
    const unit = key.charCodeAt(index);
    a = Math.imul(a ^ unit, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b + unit, 0x85ebca6b);
    b ^= b >>> 13;
  }
  return { hash: (a >>> 12) * LANE + (b >>> 0), spare: a & 0xfff };
}
