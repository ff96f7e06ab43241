import { buf, str } from 'crc-32';

/** Loading zlib takes as long as this many bytes take without it, and most commands have fewer. */
const WORTH_ZLIB_BYTES = 300_000;

let bytesSoFar = 0;
let native: ((data: string | Uint8Array) => number) | undefined;

export function crc32(data: string | Uint8Array): number {
  if (native) return native(data);
  bytesSoFar += data.length;
  if (bytesSoFar < WORTH_ZLIB_BYTES) return (typeof data === 'string' ? str(data) : buf(data)) >>> 0;
  native = process.getBuiltinModule('node:zlib').crc32;
  return native(data);
}
