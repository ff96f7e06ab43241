const PART = 2 ** 32;

/**
 * Node seeds `Math.random` from the system, and loading `crypto` would take a tenth of a whole command. The
 * process and the time keep ids apart even in a program that has replaced it.
 */
export function randomId(): string {
  const bytes = Buffer.allocUnsafe(12);
  bytes.writeInt32BE((Math.random() * PART) ^ process.pid, 0);
  bytes.writeInt32BE((Math.random() * PART) ^ Date.now(), 4);
  bytes.writeInt32BE((Math.random() * PART) ^ (process.uptime() * 1e9), 8);
  return bytes.toString('base64url');
}
