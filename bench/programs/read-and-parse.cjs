// The least that reading a ledger can cost.
const { createReadStream } = require('node:fs');
const { createInterface } = require('node:readline');

createInterface({ input: createReadStream(process.argv[2]) }).on('line', JSON.parse);
