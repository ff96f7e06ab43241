import fc from 'fast-check';

fc.configureGlobal({ seed: 20260105, numRuns: 200, includeErrorInReport: true });
