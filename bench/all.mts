await import('./watch-latency.mjs');
await import('./verify.mjs');
