// Preloaded into a real process, so that a signal finds it at a known moment of its first append.
const fs = require('node:fs');

const { fdatasyncSync, writeSync } = fs;

function holdAt(moment) {
  if (moment !== process.env.HOLD_AT) return;
  delete process.env.HOLD_AT;
  writeSync(2, 'held\n');
  fs.readSync(0, Buffer.alloc(1));
}

fs.writeSync = (fd, bytes, ...rest) => {
  if (!bytes.includes('"crc":')) return writeSync(fd, bytes, ...rest);
  holdAt('before its write');
  const half = writeSync(fd, bytes.subarray(0, bytes.length >> 1));
  holdAt('halfway through its write');
  return half + writeSync(fd, bytes.subarray(half));
};

fs.fdatasyncSync = (fd) => {
  holdAt('before its sync');
  fdatasyncSync(fd);
};
