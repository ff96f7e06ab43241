// Loaded before a program, it writes what the process has used to descriptor 3: at its end, and on SIGUSR2.
const { readFileSync, writeSync } = require('node:fs');

function report() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // On Linux `maxRSS` starts at the size of the parent.
  const own =
    process.platform === 'linux' && readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/);
  const usage = { cpuMs: (userCPUTime + systemCPUTime) / 1000, peakKiB: own ? Number(own[1]) : maxRSS };
  writeSync(3, `${JSON.stringify(usage)}\n`);
}

process.on('exit', report).on('SIGUSR2', report);
