// `npm start`: the main jobs from end to end, with real processes in temporary folders.
await import('./story.mjs');
await import('./markers.mjs');
