/** 72 random bits. The global `crypto` loads on first use, so commands that only read do not pay for it. */
export function randomId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(9))).toString('base64url');
}
